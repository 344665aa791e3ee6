//! Draws the sun's shadow maps.

use super::frame::Frame;
use super::pass::Pass;
use super::resources::shadow_maps::ShadowMap;
use crate::error::Result;
use crate::scene::{Lighting, Scene};
use crate::visibility::{View, fit_cascades};

impl Frame<'_> {
    /// Draws the shadow maps for what `view` sees, if the scene's lighting has [`Shadows`](crate::Shadows). Later draws
    /// of any scene that has them receive these, until they are drawn again. [`Renderer::draw`](crate::Renderer::draw)
    /// calls this itself.
    pub fn draw_shadows(&mut self, scene: &mut Scene, view: &View) -> Result<()> {
        let Lighting { shadows, sun_direction, .. } = scene.lighting;
        let sun = Lighting { shadows, sun_direction, ..Lighting::default() };
        self.draw_shadows_with(&sun, view, |frame, cascade| frame.draw(scene, cascade, &Pass::shadow()))
    }

    /// Draws the shadow maps with casters of the host's choice. For each cascade, `draw_casters` gets the sun's view, with
    /// a cleared depth map as the framebuffer. It may draw any scenes with [`Pass::shadow`], and the host's own geometry
    /// with plain GL, whose depth test must keep the smaller value.
    pub fn draw_shadows_with(
        &mut self,
        lighting: &Lighting,
        view: &View,
        mut draw_casters: impl FnMut(&mut Self, &View) -> Result<()>,
    ) -> Result<()> {
        self.renderer.begun.clone()?;
        let Some(shadows) = lighting.shadows else { return Ok(()) };
        let keeps_state = self.renderer.config.restore_state;
        let size = shadows.size.min(self.renderer.gl.capabilities.texture_size as u32);
        let cascades = fit_cascades(&shadows, size, lighting.sun_direction, view)?;
        let layers = {
            let _guard = self.renderer.gl.guard(keeps_state);
            self.renderer.resources.shadows.begin(&self.renderer.gl, size, shadows.cascades)?
        };

        let host_target = self.renderer.gl.begin_redirection();
        let is_upside_down = self.renderer.gl.has_upper_left_origin();
        let mut outcome = Ok(());
        for (cascade, layer) in cascades.zip(0..) {
            self.renderer.resources.shadows.place(layer, &cascade);
            self.renderer.gl.begin_depth_layer(layers, layer, keeps_state);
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
        let (layers, uniforms) = self.renderer.resources.shadows.drawn()?;
        Some(ShadowMap { texture: layers.texture.number(), uniforms })
    }
}
