//! A renderer's choices.

use crate::error::{Result, ensure};
use crate::gl::{Capabilities, UploadMode};
use crate::mesh::Normals;

/// Where the vertex shader finds bones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BoneStorage {
    /// A texture buffer. WebGL and OpenGL ES before 3.2 have none.
    TextureBuffer,
    /// A 2D float texture.
    Texture,
    /// A uniform array.
    Uniform,
    /// Nowhere: vertices are deformed on the CPU.
    Cpu,
}

/// The built-in fragment shading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Shading {
    /// glTF's metallic-roughness model.
    #[default]
    Pbr,
    /// The base colour under the sun and the sky, for crowds.
    Lambert,
}

/// How the GPU fills the skin cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SkinMethod {
    /// Transform feedback, mesh by mesh.
    Feedback,
    /// One compute dispatch for all meshes. Needs desktop GL 4.3.
    Compute,
}

/// How a [`Renderer`](crate::Renderer) works. At full detail, no choice here changes where a vertex lands.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Config {
    /// Where bones are stored. A storage that the context lacks is an error. `None`, the default, picks a texture buffer where
    /// there are any and else a 2D texture, or the uniform array under the Cargo feature `uniform-fallback`.
    /// [`Renderer::config`](crate::Renderer::config) says which is in use.
    pub bones: Option<BoneStorage>,
    /// How they get there.
    pub upload: UploadMode,
    /// How many frames may be in flight before the CPU waits: 1 to 64, and 32 by default. Memory is taken only for those that
    /// are, and past three only up to 128 MiB.
    pub ring_size: usize,
    /// The shading of passes that have no shader of their own.
    pub shading: Shading,
    /// Whether [`Renderer::draw`](crate::Renderer::draw) lays down depth before it shades.
    pub depth_prepass: bool,
    /// How skinned normals are worked out.
    pub normals: Normals,
    /// Whether instances are deformed once into the skin cache, for every pass to draw from.
    pub skin_once: bool,
    /// How that is done. `None`, the default, picks compute where the driver has it.
    pub skin_method: Option<SkinMethod>,
    /// The skin cache's largest size, 128 MiB by default. Instances beyond it are drawn directly.
    pub skin_cache_bytes: usize,
    /// The main memory for the poses that far instances share, 32 MiB by default. Instances whose clips do not fit are posed one by one.
    pub animation_table_bytes: usize,
    /// Whether timer queries fill in [`FrameStats::gpu_time`](crate::FrameStats::gpu_time).
    pub gpu_timing: bool,
    /// Whether GL state is read before each call and put back after it. On by default; a host that
    /// sets all its state before each of its own draws can turn it off.
    pub restore_state: bool,
}

impl Config {
    /// Makes the choices that were left open, and checks the others against what the context has.
    pub(super) fn settled(mut self, capabilities: &Capabilities) -> Result<Self> {
        let ring_size = self.ring_size;
        ensure!((1..=64).contains(&ring_size), "`Config::ring_size` is {ring_size}, and must be 1 to 64");

        let has_texture_buffers = capabilities.texture_buffer_texels > 0;
        let best_storage = if cfg!(feature = "uniform-fallback") {
            BoneStorage::Uniform
        } else if has_texture_buffers {
            BoneStorage::TextureBuffer
        } else {
            BoneStorage::Texture
        };
        if *self.bones.get_or_insert(best_storage) == BoneStorage::TextureBuffer && !has_texture_buffers {
            return Err(capabilities.lacks("a texture buffer for bones", "desktop OpenGL or OpenGL ES 3.2"));
        }

        let best_method = if capabilities.compute { SkinMethod::Compute } else { SkinMethod::Feedback };
        self.skin_method = self.skin_method.or(Some(best_method));
        if self.skin_method == Some(SkinMethod::Compute) && !capabilities.compute {
            return Err(capabilities.lacks("compute skinning", "OpenGL 4.3"));
        }
        Ok(self)
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            bones: None,
            upload: UploadMode::default(),
            ring_size: 32,
            shading: Shading::default(),
            depth_prepass: false,
            normals: Normals::default(),
            skin_once: false,
            skin_method: None,
            skin_cache_bytes: 128 << 20,
            animation_table_bytes: 32 << 20,
            gpu_timing: false,
            restore_state: true,
        }
    }
}
