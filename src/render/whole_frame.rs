//! The frame of a host that needs no passes of its own.

use super::pass::Pass;
use super::renderer::Renderer;
use crate::error::Result;
use crate::scene::Scene;
use crate::visibility::View;

impl Renderer {
    /// Draws one frame into the bound framebuffer and viewport: any shadow maps, the depth pre-pass if configured, then
    /// opaque materials, the depth of blended ones where they are opaque, and blended ones. It clears nothing.
    pub fn draw(&mut self, scene: &mut Scene, view: &View) -> Result<()> {
        let has_prepass = self.config.depth_prepass;
        let mut frame = self.frame();
        frame.draw_shadows(scene, view)?;
        if has_prepass {
            frame.draw(scene, view, &Pass::depth())?;
        }
        frame.draw(scene, view, &Pass::opaque())?;
        frame.draw(scene, view, &Pass::blended_depth())?;
        frame.draw(scene, view, &Pass::blended())
    }
}
