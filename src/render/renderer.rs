//! The renderer, and all that it owns.

use super::config::{BoneStorage, Config, SkinMethod};
use super::draw::list::DrawList;
use super::frame::{FrameStats, unique_id};
use super::overlay::draw::Overlays;
use super::pass::Pass;
use super::programs::linked::Programs;
use super::programs::uniforms::bone_capacity;
use super::resources::geometry::Geometry;
use super::resources::textures::Textures;
use super::skin_cache::cache::SkinCache;
use super::skin_cache::compute::Pool;
use super::skin_cache::skin::Skinning;
use super::upload::stage::{Streams, Uploads};
use crate::error::{Result, ensure};
use crate::gl::{Capabilities, Gl, IdleTarget, Ring, Timer};
use crate::scene::Scene;
use crate::visibility::View;
use std::ffi::{CStr, c_void};

/// Draws scenes with one GL context.
///
/// It is not `Send`. Dropping it frees no GL object: call [`destroy`](Self::destroy), unless the
/// context is gone.
pub struct Renderer {
    pub(crate) gl: Gl,
    pub(crate) core: Core,
}

/// Everything but the context, which the state guard borrows.
pub(crate) struct Core {
    pub(crate) config: Config,
    pub(crate) ring: Ring,
    pub(crate) timer: Timer,
    pub(crate) streams: Streams,
    pub(crate) uploads: Uploads,
    pub(crate) list: DrawList,
    pub(crate) geometry: Geometry,
    pub(crate) textures: Textures,
    pub(crate) programs: Programs,
    pub(crate) cache: SkinCache,
    pub(crate) skinning: Skinning,
    pub(crate) pool: Pool,
    pub(crate) overlays: Overlays,
    pub(crate) idle_target: Option<IdleTarget>,
    /// These two are unique among all renderers and frames.
    pub(crate) id: u64,
    pub(crate) frame: u64,
    /// Whether the current frame got its ring slot.
    pub(crate) begun: Result<()>,
    pub(crate) stats: FrameStats,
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
        let uniform_bones = (config.bones == BoneStorage::Uniform).then(|| bone_capacity(&gl));
        let core = Core {
            ring: Ring::new(&gl, config.upload, config.ring_size)?,
            streams: Streams::new(&gl, config.upload),
            timer: Timer::default(),
            uploads: Default::default(),
            list: Default::default(),
            geometry: Geometry::new(uniform_bones, config.normals),
            textures: Default::default(),
            programs: Programs::new(uniform_bones),
            cache: Default::default(),
            skinning: Default::default(),
            pool: Default::default(),
            overlays: Default::default(),
            idle_target: None,
            id: unique_id(),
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
