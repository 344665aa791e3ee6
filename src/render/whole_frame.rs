//! The frame of a host that needs no passes of its own.

use super::frame::Frame;
use super::pass::{Pass, Surfaces};
use super::renderer::Renderer;
use crate::error::Result;
use crate::gl::Blend;
use crate::scene::Scene;
use crate::visibility::View;

impl Renderer {
    /// Draws one frame into the bound framebuffer and viewport: any shadow maps, and then the
    /// [built-in passes](Frame::draw_builtin). It clears nothing.
    pub fn draw(&mut self, scene: &mut Scene, view: &View) -> Result<()> {
        let mut frame = self.frame();
        frame.draw_shadows(scene, view)?;
        frame.draw_builtin(scene, view)
    }
}

impl Frame<'_> {
    /// Draws the depth pre-pass if it is configured, opaque materials and their outlines, the depth of blended materials
    /// where they are solid, and then blended materials and their outlines.
    pub fn draw_builtin(&mut self, scene: &mut Scene, view: &View) -> Result<()> {
        if self.renderer.config.depth_prepass {
            self.draw(scene, view, &Pass::depth())?;
        }
        self.draw(scene, view, &Pass::opaque())?;
        self.draw(scene, view, &Pass::outlines())?;
        self.draw(scene, view, &Pass::blended_depth())?;
        self.draw(scene, view, &Pass::blended())?;
        self.draw(scene, view, Pass::outlines().set_surfaces(Surfaces::Blended).set_blend(Blend::Alpha))
    }
}
