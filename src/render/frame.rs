//! One frame: any number of draws that share their poses and uploads.

use super::config::Shading;
use super::pass::Pass;
use super::renderer::Renderer;
use super::spikes::WINDOW_FRAMES;
use super::stats::FrameStats;
use crate::error::{Result, ensure};
use crate::scene::Scene;
use crate::visibility::{View, WantedMaterials};
use web_time::Instant;

/// A frame in progress. An instance is posed and uploaded once in it, unless it is changed between
/// draws. Dropping the frame ends it.
pub struct Frame<'a> {
    pub(super) renderer: &'a mut Renderer,
}

impl Renderer {
    /// Begins a frame, for any number of scenes, views and passes.
    pub fn frame(&mut self) -> Frame<'_> {
        self.begun = self.begin_frame();
        self.current_frame()
    }

    /// The frame that was last begun. The C interface cannot hold the borrow between its calls.
    pub(crate) fn current_frame(&mut self) -> Frame<'_> {
        Frame { renderer: self }
    }

    /// Is called between frames, while the statistics are still those of the last.
    fn give_back_spare_memory(&mut self) {
        self.spikes.note_frame(self.stats.uploaded_bytes);
        if !self.frame.number.is_multiple_of(WINDOW_FRAMES) {
            return;
        }

        let has_spike_passed = self.spikes.end_window();
        if has_spike_passed {
            self.uploads.streams.release_pages(&self.gl);
            self.visible = Default::default();
            self.queue = Default::default();
            self.poses = Default::default();
            self.list.release_memory();
            self.overlays.release_memory();
        }
        self.scenes.release_idle(self.frame.number - WINDOW_FRAMES);
        self.skin_cache.release_if_sparse(&self.gl);
    }

    fn begin_frame(&mut self) -> Result<()> {
        self.recover_context()?;
        self.frame.number += 1;
        self.give_back_spare_memory();
        let stalled = self.uploads.begin_frame(&self.gl)?;
        self.stats = FrameStats { stalls: stalled.into(), ..FrameStats::default() };
        if self.config.gpu_timing {
            let _guard = self.gl.guard(self.config.restore_state);
            self.stats.gpu_time = self.timer.collect(&self.gl);
        }

        self.poses.begin_frame();
        self.scenes.release_orphans();
        self.resources.begin_frame(&self.gl);
        self.skin_cache.begin_frame(&self.gl);
        Ok(())
    }
}

impl Frame<'_> {
    /// Draws one pass of `scene` into the bound framebuffer and viewport.
    pub fn draw(&mut self, scene: &mut Scene, view: &View, pass: &Pass) -> Result<()> {
        self.renderer.begun.clone()?;
        ensure!(
            pass.frame_count() <= scene.frame_count(),
            "a pass with motion vectors needs `Scene::set_motion_history(true)`"
        );
        let started = Instant::now();
        let frame = self.renderer.frame;
        scene.note_frame(frame);
        let (mut stages, timer) = self.renderer.stages_and_timer(scene);
        let lacks_blended = matches!(pass.materials(), WantedMaterials::Blended) && !scene.may_blend;
        let may_outline = scene.may_outline && stages.config.shading != Shading::Lambert;
        if lacks_blended || (pass.draws_outlines && !may_outline) {
            stages.stats.cpu_time += started.elapsed();
            return Ok(());
        }

        let view = &View { margin: pass.margin, ..*view };
        let gl = stages.gl;
        let _guard = gl.guard(stages.config.restore_state);
        if stages.config.gpu_timing {
            timer.measure(gl, frame.number, || stages.draw(scene, view, pass, started))
        } else {
            stages.draw(scene, view, pass, started)
        }
    }
}

impl Drop for Frame<'_> {
    fn drop(&mut self) {
        let renderer = &mut *self.renderer;
        renderer.stats.uploaded_bytes = renderer.uploads.streams.bytes_written();
        renderer.uploads.end_frame(&renderer.gl);
    }
}
