//! One frame: any number of draws that share their poses and uploads.

use super::config::Shading;
use super::pass::{Pass, Surfaces};
use super::renderer::{Renderer, WINDOW_FRAMES};
use super::resources::resources::ShadowMap;
use super::stats::FrameStats;
use crate::error::{Result, ensure};

use crate::light::{Lighting, Shadows};
use crate::scene::Scene;
use crate::visibility::{View, fit_cascades};
use glam::Vec3;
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
        self.spikes.note_frame(self.stats.uploaded_bytes * self.uploads.ring.frames_in_flight().max(1));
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
        self.far.begin_frame();
        self.preparations.release_orphans();
        self.scenes.release_orphans();
        self.resources.begin_frame(&self.gl);
        self.skin_cache.begin_frame(&self.gl);
        Ok(())
    }

    /// Draws one frame into the bound framebuffer and viewport: any shadow maps, and then the
    /// [built-in passes](Frame::draw_builtin). It clears nothing.
    pub fn draw(&mut self, scene: &mut Scene, view: &View) -> Result<()> {
        self.frame().draw_whole(scene, view)
    }
}

impl Frame<'_> {
    pub(crate) fn draw_whole(&mut self, scene: &mut Scene, view: &View) -> Result<()> {
        self.holding_state(|frame| {
            frame.draw_shadow_passes(scene, view)?;
            frame.draw_builtin_passes(scene, view)
        })
    }

    /// Reads and restores the host's state once for all of `draw`, which must not call the host.
    fn holding_state(&mut self, draw: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.renderer.gl.hold_state();
        let outcome = draw(self);
        self.renderer.gl.release_state();
        outcome
    }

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
        let lacks_blended = pass.surfaces == Surfaces::Blended && !scene.may_blend;
        let may_outline = scene.may_outline && stages.config.shading != Shading::Lambert;
        if lacks_blended || (pass.draws_outlines && !may_outline) {
            stages.stats.cpu_time += started.elapsed();
            return Ok(());
        }

        let view = &View { margin: pass.margin, screen_margin: scene.widest_outline_on_screen, ..*view };
        let gl = stages.gl;
        let _guard = gl.guard(stages.config.restore_state);
        if stages.config.gpu_timing {
            timer.measure(gl, frame.number, || stages.draw(scene, view, pass, started))
        } else {
            stages.draw(scene, view, pass, started)
        }
    }

    /// Draws the depth pre-pass if it is configured, opaque materials and their outlines, the depth of blended materials
    /// where they are solid, and then blended materials and their outlines.
    pub fn draw_builtin(&mut self, scene: &mut Scene, view: &View) -> Result<()> {
        self.holding_state(|frame| frame.draw_builtin_passes(scene, view))
    }

    fn draw_builtin_passes(&mut self, scene: &mut Scene, view: &View) -> Result<()> {
        Pass::builtin(self.renderer.config.depth_prepass).try_for_each(|pass| self.draw(scene, view, &pass))
    }

    /// Draws the shadow maps for what `view` sees, if the scene's lighting has [`Shadows`](crate::Shadows). Later draws
    /// of any scene that has them receive these, until they are drawn again. [`Renderer::draw`](crate::Renderer::draw)
    /// calls this itself.
    pub fn draw_shadows(&mut self, scene: &mut Scene, view: &View) -> Result<()> {
        self.holding_state(|frame| frame.draw_shadow_passes(scene, view))
    }

    fn draw_shadow_passes(&mut self, scene: &mut Scene, view: &View) -> Result<()> {
        let Lighting { shadows, sun_direction, .. } = scene.lighting;
        self.draw_cascades(shadows, sun_direction, view, |frame, cascade| {
            frame.draw(scene, cascade, &Pass::shadow())
        })
    }

    /// Draws the shadow maps with casters of the host's choice. For each cascade, `draw_casters` gets the sun's view, with
    /// a cleared depth map as the framebuffer. It may draw any scenes with [`Pass::shadow`], and the host's own geometry
    /// with plain GL, whose depth test must keep the smaller value.
    pub fn draw_shadows_with(
        &mut self,
        lighting: &Lighting,
        view: &View,
        draw_casters: impl FnMut(&mut Self, &View) -> Result<()>,
    ) -> Result<()> {
        self.draw_cascades(lighting.shadows, lighting.sun_direction, view, draw_casters)
    }

    fn draw_cascades(
        &mut self,
        shadows: Option<Shadows>,
        sun_direction: Vec3,
        view: &View,
        mut draw_casters: impl FnMut(&mut Self, &View) -> Result<()>,
    ) -> Result<()> {
        self.renderer.begun.clone()?;
        let Some(shadows) = shadows else { return Ok(()) };
        let keeps_state = self.renderer.config.restore_state;
        let size = shadows.size.min(self.renderer.gl.capabilities.texture_size as u32);
        let cascades = fit_cascades(&shadows, size, sun_direction, view)?;
        let maps = {
            let _guard = self.renderer.gl.guard(keeps_state);
            self.renderer.resources.shadows.begin(&self.renderer.gl, size, shadows.cascades)?
        };

        let host_target = self.renderer.gl.begin_redirection();
        let is_upside_down = self.renderer.gl.has_upper_left_origin();
        let mut outcome = Ok(());
        for (cascade, index) in cascades.zip(0..) {
            self.renderer.resources.shadows.place(index, &cascade);
            self.renderer.gl.begin_depth_map(maps, index, keeps_state);
            outcome = draw_casters(self, &cascade.view(view, shadows.layer_mask, is_upside_down));
            if outcome.is_err() {
                break;
            }
        }
        self.renderer.gl.end_redirection(host_target);
        outcome?;
        self.renderer.resources.shadows.finish();
        Ok(())
    }

    /// The shadow maps that were last drawn, so that the host's own geometry can receive them.
    pub fn shadow_map(&self) -> Option<ShadowMap> {
        let (maps, uniforms) = self.renderer.resources.shadows.drawn()?;
        Some(ShadowMap { texture: maps.texture.number(), uniforms })
    }
}

impl Drop for Frame<'_> {
    fn drop(&mut self) {
        let renderer = &mut *self.renderer;
        // A panic may have skipped this.
        renderer.gl.release_state();
        renderer.stats.uploaded_bytes = renderer.uploads.streams.bytes_written();
        renderer.uploads.end_frame(&renderer.gl);
        renderer.far.end_frame();
    }
}
