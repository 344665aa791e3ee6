//! What an example implements in order to run in a window or for a screenshot.

use super::canvas::Canvas;
use super::output::Backdrop;
use anyhow::Result;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;

/// An example's side of the frame loop.
pub trait Example {
    /// The samples per pixel that the window should have.
    const SAMPLES: u8 = 4;

    /// Advances by `seconds` and draws.
    fn frame(&mut self, canvas: &Canvas, seconds: f32) -> Result<()>;

    /// Advances by `seconds` for a frame that nobody will see.
    fn skip(&mut self, canvas: &Canvas, seconds: f32) -> Result<()> {
        self.frame(canvas, seconds)
    }

    /// What a screenshot has behind the scene.
    fn backdrop(&self) -> Backdrop {
        Backdrop::Solid
    }

    /// Called once, if there is a window.
    fn window_opened(&mut self, _canvas: &Canvas, _event_loop: &ActiveEventLoop) {}

    /// Whether a text field has the keyboard, so that Escape must not close the window.
    fn is_typing(&self) -> bool {
        false
    }

    /// Reacts to the window's input.
    fn event(&mut self, _canvas: &Canvas, _event: &WindowEvent) {}
}
