//! Draws scenes: passes, bone storage, draw lists and the skin cache.

mod arena;
mod buckets;
mod cache;
mod calls;
mod chunk;
mod compute;
mod config;
mod frame;
mod geometry;
mod host_shader;
mod jobs;
mod layout;
mod list;
mod overlay;
mod pass;
mod programs;
mod read_back;
mod residency;
mod skin;
mod submit;
mod textures;
mod uniforms;
mod upload;
mod variant;

pub use config::{BoneStorage, Config, Shading, SkinMethod};
pub use frame::{Frame, FrameStats};
pub use jobs::JobPool;
#[cfg(feature = "rayon")]
pub use jobs::RayonPool;
pub use pass::Pass;
pub use skin::CachedVertices;

use crate::error::ensure;
use crate::gl::{Gl, IdleTarget, Ring, Timer};
use crate::{Capabilities, Result, Scene, View};
use std::ffi::{CStr, c_void};

/// Draws scenes with one GL context.
///
/// It is not `Send`. Dropping it frees no GL object: call [`destroy`](Self::destroy), unless the
/// context is gone.
pub struct Renderer {
    gl: Gl,
    core: Core,
}

/// Everything but the context, which the state guard borrows.
struct Core {
    config: Config,
    ring: Ring,
    timer: Timer,
    streams: upload::Streams,
    uploads: upload::Uploads,
    list: list::DrawList,
    geometry: geometry::Geometry,
    textures: textures::Textures,
    programs: programs::Programs,
    cache: cache::SkinCache,
    skinning: skin::Skinning,
    pool: compute::Pool,
    overlays: overlay::Overlays,
    idle_target: Option<IdleTarget>,
    /// These two are unique among all renderers and frames.
    id: u64,
    frame: u64,
    /// Whether the current frame got its ring slot.
    begun: Result<()>,
    stats: FrameStats,
}

impl Renderer {
    /// Makes a renderer for the current context, which must have desktop OpenGL 3.3 or later.
    ///
    /// # Safety
    /// `get_proc_address` must give the functions of a GL context, and that context must be current
    /// on this thread during this call and every later call on the renderer or its frames.
    #[expect(unsafe_code, reason = "the one place where the host vouches for its context")]
    pub unsafe fn new(
        mut get_proc_address: impl FnMut(&CStr) -> *const c_void,
        mut config: Config,
    ) -> Result<Self> {
        // SAFETY: this function's contract is the same.
        let gl = unsafe { Gl::new(&mut get_proc_address) }?;
        ensure!(
            (1..=64).contains(&config.ring_size),
            "`Config::ring_size` is {}, and must be 1 to 64",
            config.ring_size
        );
        let best = if gl.capabilities.compute { SkinMethod::Compute } else { SkinMethod::Feedback };
        if *config.skin_method.get_or_insert(best) == SkinMethod::Compute && !gl.capabilities.compute {
            return Err(gl.capabilities.lacks("compute skinning", "OpenGL 4.3"));
        }
        let uniform_bones = (config.bones == BoneStorage::Uniform).then(|| uniforms::bone_capacity(&gl));
        let core = Core {
            ring: Ring::new(&gl, config.upload, config.ring_size)?,
            streams: upload::Streams::new(&gl, config.upload),
            timer: Timer::default(),
            uploads: Default::default(),
            list: Default::default(),
            geometry: geometry::Geometry::new(uniform_bones, config.normals),
            textures: Default::default(),
            programs: programs::Programs::new(uniform_bones),
            cache: Default::default(),
            skinning: Default::default(),
            pool: Default::default(),
            overlays: Default::default(),
            idle_target: None,
            id: frame::unique_id(),
            frame: 0,
            begun: Ok(()),
            stats: FrameStats::default(),
            config,
        };
        Ok(Self { gl, core })
    }

    /// Draws one frame into the bound framebuffer and viewport: the depth pre-pass if configured, then
    /// opaque and blended materials. It clears nothing.
    pub fn draw(&mut self, scene: &mut Scene, view: &View) -> Result<()> {
        let prepass = self.core.config.depth_prepass.then(Pass::depth);
        let mut frame = self.frame();
        prepass
            .into_iter()
            .chain([Pass::opaque(), Pass::blended()])
            .try_for_each(|pass| frame.draw(scene, view, &pass))
    }

    /// What the last frame did.
    pub fn stats(&self) -> &FrameStats {
        &self.core.stats
    }

    /// The GPU memory that uploaded meshes, blend shapes and images take, in bytes.
    pub fn model_bytes(&self) -> usize {
        self.core.geometry.bytes() + self.core.textures.bytes()
    }

    /// The configuration in use.
    pub fn config(&self) -> &Config {
        &self.core.config
    }

    /// What the driver offers.
    pub fn capabilities(&self) -> &Capabilities {
        &self.gl.capabilities
    }

    /// Frees every GL object that the renderer made.
    pub fn destroy(self) {
        let Self { gl, mut core } = self;
        core.geometry.release(&gl, |_| true);
        core.textures.destroy(&gl);
        core.programs.release(&gl, |_| true);
        core.cache.clear(&gl);
        core.pool.release(&gl, |_| true);
        core.streams.destroy(&gl);
        core.timer.destroy(&gl);
        core.overlays.destroy(&gl);
        core.ring.destroy(&gl);
        core.idle_target.into_iter().for_each(|target| gl.delete_idle_target(target));
    }
}
