//! A renderer's configuration, as C describes it.

use super::arguments::{Growable, choose, default_call};
use crate::error::Result;
use crate::gl::UploadMode;
use crate::mesh::Normals;
use crate::render::{BoneStorage, Config, Shading, SkinMethod};

/// A texture buffer where the context has them, and otherwise a 2D texture. Any other choice is honoured or refused.
pub const RIGL_BONES_BEST: u32 = 0;
pub const RIGL_BONES_TEXTURE_BUFFER: u32 = 1;
pub const RIGL_BONES_TEXTURE: u32 = 2;
pub const RIGL_BONES_UNIFORM: u32 = 3;
pub const RIGL_BONES_CPU: u32 = 4;

/// The manual's page on drivers explains the ways to upload.
pub const RIGL_UPLOAD_RING: u32 = 0;
pub const RIGL_UPLOAD_PERSISTENT: u32 = 1;
pub const RIGL_UPLOAD_ORPHAN: u32 = 2;
pub const RIGL_UPLOAD_SUB_DATA: u32 = 3;

pub const RIGL_SHADING_PBR: u32 = 0;
/// Cheap shading for large crowds.
pub const RIGL_SHADING_LAMBERT: u32 = 1;

pub const RIGL_NORMALS_STANDARD: u32 = 0;
/// Normals also follow the gradients of the skin weights.
pub const RIGL_NORMALS_ACCURATE: u32 = 1;

/// The skin cache is filled by compute where the driver has it.
pub const RIGL_SKIN_METHOD_BEST: u32 = 0;
pub const RIGL_SKIN_METHOD_FEEDBACK: u32 = 1;
pub const RIGL_SKIN_METHOD_COMPUTE: u32 = 2;

/// How a renderer works.
#[repr(C)]
pub struct RiglConfig {
    size: usize,
    /// How many frames may be in flight before the CPU waits, from 1 to 64.
    ring_size: usize,
    skin_cache_bytes: usize,
    /// The memory for the clips that far instances play from tables.
    animation_table_bytes: usize,
    /// A `RIGL_BONES_` constant.
    bones: u32,
    /// A `RIGL_UPLOAD_` constant.
    upload: u32,
    /// A `RIGL_SHADING_` constant.
    shading: u32,
    /// A `RIGL_NORMALS_` constant.
    normals: u32,
    /// A `RIGL_SKIN_METHOD_` constant.
    skin_method: u32,
    /// Whether the built-in passes lay down depth before they shade.
    depth_prepass: bool,
    /// Whether instances are deformed once into the skin cache, for every pass to draw from.
    skin_once: bool,
    /// Whether the statistics have the GPU's time.
    gpu_timing: bool,
    /// Whether GL state is read before each call and put back after it. On by default.
    restore_state: bool,
}

impl Default for RiglConfig {
    fn default() -> Self {
        let config = Config::default();
        Self {
            size: size_of::<Self>(),
            ring_size: config.ring_size,
            skin_cache_bytes: config.skin_cache_bytes,
            animation_table_bytes: config.animation_table_bytes,
            bones: RIGL_BONES_BEST,
            upload: RIGL_UPLOAD_RING,
            shading: RIGL_SHADING_PBR,
            normals: RIGL_NORMALS_STANDARD,
            skin_method: RIGL_SKIN_METHOD_BEST,
            depth_prepass: config.depth_prepass,
            skin_once: config.skin_once,
            gpu_timing: config.gpu_timing,
            restore_state: config.restore_state,
        }
    }
}

impl Growable for RiglConfig {
    const SET_UP_BY: &'static str = "rigl_config_default";
}

impl RiglConfig {
    pub(super) fn to_config(&self) -> Result<Config> {
        let storages = [
            (RIGL_BONES_BEST, None),
            (RIGL_BONES_TEXTURE_BUFFER, Some(BoneStorage::TextureBuffer)),
            (RIGL_BONES_TEXTURE, Some(BoneStorage::Texture)),
            (RIGL_BONES_UNIFORM, Some(BoneStorage::Uniform)),
            (RIGL_BONES_CPU, Some(BoneStorage::Cpu)),
        ];
        let uploads = [
            (RIGL_UPLOAD_RING, UploadMode::Ring),
            (RIGL_UPLOAD_PERSISTENT, UploadMode::Persistent),
            (RIGL_UPLOAD_ORPHAN, UploadMode::Orphan),
            (RIGL_UPLOAD_SUB_DATA, UploadMode::SubData),
        ];
        let shadings = [(RIGL_SHADING_PBR, Shading::Pbr), (RIGL_SHADING_LAMBERT, Shading::Lambert)];
        let normals =
            [(RIGL_NORMALS_STANDARD, Normals::Standard), (RIGL_NORMALS_ACCURATE, Normals::Accurate)];
        let skin_methods = [
            (RIGL_SKIN_METHOD_BEST, None),
            (RIGL_SKIN_METHOD_FEEDBACK, Some(SkinMethod::Feedback)),
            (RIGL_SKIN_METHOD_COMPUTE, Some(SkinMethod::Compute)),
        ];
        Ok(Config {
            bones: choose(self.bones, "RIGL_BONES_", &storages)?,
            upload: choose(self.upload, "RIGL_UPLOAD_", &uploads)?,
            shading: choose(self.shading, "RIGL_SHADING_", &shadings)?,
            normals: choose(self.normals, "RIGL_NORMALS_", &normals)?,
            skin_method: choose(self.skin_method, "RIGL_SKIN_METHOD_", &skin_methods)?,
            ring_size: self.ring_size,
            depth_prepass: self.depth_prepass,
            skin_once: self.skin_once,
            skin_cache_bytes: self.skin_cache_bytes,
            animation_table_bytes: self.animation_table_bytes,
            gpu_timing: self.gpu_timing,
            restore_state: self.restore_state,
        })
    }
}

/// Sets a configuration to its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_config_default(config: *mut RiglConfig, size: usize) -> bool {
    // SAFETY: the header's rule for structs.
    unsafe { default_call(config, size) }
}
