//! One frame: any number of draws that share their poses and uploads.

use super::pass::{Pass, PassKind};
use super::programs::linked::Linked;
use super::renderer::{Core, Renderer};
use crate::error::{Result, ensure};
use crate::gl::Gl;
use crate::scene::Scene;
use crate::visibility::{Frustum, View};
use std::sync::Weak;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

/// What one frame did.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameStats {
    /// Instances that some draw showed.
    pub visible: usize,
    /// Instances that were posed, to be culled or uploaded.
    pub posed: usize,
    /// Instances that were uploaded.
    pub uploaded: usize,
    /// Those of them whose rig was too large for [`Config::bones`](crate::Config::bones), and used the 2D
    /// texture.
    pub texture_fallbacks: usize,
    /// Instances that were deformed into the skin cache.
    pub skinned: usize,
    /// Compute dispatches that did so.
    pub dispatches: usize,
    /// GL draw calls.
    pub draw_calls: usize,
    /// Triangles drawn, over all passes.
    pub triangles: usize,
    /// Bytes written to the ring.
    pub uploaded_bytes: usize,
    /// 1 if the frame waited for the GPU to free a ring slot.
    pub stalls: usize,
    /// Time spent culling, posing, uploading and listing: all but the draw calls.
    pub cpu_time: Duration,
    /// Under [`Config::gpu_timing`](crate::Config::gpu_timing), the GPU's time for the draws of the latest
    /// earlier frame that it has finished.
    pub gpu_time: Option<Duration>,
}

/// A frame in progress. An instance is posed and uploaded once in it, unless it is changed between
/// draws. Dropping the frame ends it.
pub struct Frame<'a> {
    pub(crate) gl: &'a Gl,
    pub(crate) core: &'a mut Core,
}

impl Renderer {
    /// Begins a frame, for any number of scenes, views and passes.
    pub fn frame(&mut self) -> Frame<'_> {
        self.core.begun = self.core.begin_frame(&self.gl);
        self.current_frame()
    }

    /// The frame that was last begun. The C interface cannot hold the borrow between its calls.
    pub(crate) fn current_frame(&mut self) -> Frame<'_> {
        Frame { gl: &self.gl, core: &mut self.core }
    }
}

impl Frame<'_> {
    /// Draws one pass of `scene` into the bound framebuffer and viewport.
    pub fn draw(&mut self, scene: &mut Scene, view: &View, pass: &Pass) -> Result<()> {
        self.core.begun.clone()?;
        let Self { gl, core, .. } = self;
        let started = Instant::now();
        scene.refresh();
        ensure!(
            pass.ages() <= scene.ages(),
            "a pass with motion vectors needs `Scene::set_motion_history(true)`"
        );
        scene.note_frame(core.id, core.frame);
        if pass.kind == PassKind::Blended && !scene.may_blend {
            core.stats.cpu_time += started.elapsed();
            return Ok(());
        }
        let _guard = gl.guard(core.config.restore_state);
        let mut timer = std::mem::take(&mut core.timer);
        let (frustum, frame, is_timed) = (Frustum::new(view), core.frame, core.config.gpu_timing);
        let mut work = || {
            core.upload_visible(gl, scene, (view, &frustum), pass)?;
            core.list_draws(gl, scene, (view, &frustum), pass)?;
            core.stats.cpu_time += started.elapsed();
            core.submit(gl, scene, view, pass)
        };
        let drawn = if is_timed { timer.measure(gl, frame, work) } else { work() };
        core.timer = timer;
        drawn
    }
}

impl Drop for Frame<'_> {
    fn drop(&mut self) {
        self.core.ring.release(self.gl);
        self.core.stats.uploaded_bytes = self.core.streams.bytes_written();
    }
}

impl Core {
    fn begin_frame(&mut self, gl: &Gl) -> Result<()> {
        self.frame = unique_id();
        // In case the last frame was leaked instead of dropped.
        self.ring.release(gl);
        self.stats = FrameStats { stalls: self.ring.acquire(gl)?.into(), ..FrameStats::default() };
        if self.config.gpu_timing {
            let _guard = gl.guard(self.config.restore_state);
            self.stats.gpu_time = self.timer.collect(gl);
        }
        self.streams.begin_frame(&self.ring);
        self.uploads.begin_frame();
        self.geometry.release(gl, is_gone);
        self.textures.release(gl, is_gone);
        self.programs.release(gl, Linked::is_orphaned);
        self.cache.begin_frame(gl);
        self.pool.release(gl, is_gone);
        Ok(())
    }
}

pub(crate) fn is_gone<T>(source: &Weak<T>) -> bool {
    source.strong_count() == 0
}

pub(crate) fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
