//! A multisampled framebuffer, which alpha to coverage needs and a screenshot's canvas lacks.

use crate::common::canvas::{Canvas, Size};
use anyhow::{Error, Result};
use glow::HasContext;

const SAMPLES: i32 = 4;

pub struct Multisampled {
    framebuffer: glow::Framebuffer,
    color: glow::Renderbuffer,
    depth: glow::Renderbuffer,
    size: Size,
}

impl Multisampled {
    pub fn new(canvas: &Canvas) -> Result<Self> {
        let gl = &canvas.gl;
        // SAFETY: the canvas's context is current.
        unsafe {
            Ok(Self {
                framebuffer: gl.create_framebuffer().map_err(Error::msg)?,
                color: gl.create_renderbuffer().map_err(Error::msg)?,
                depth: gl.create_renderbuffer().map_err(Error::msg)?,
                size: Size::new(0, 0),
            })
        }
    }

    /// Runs `draw` with this framebuffer bound, and resolves it into the canvas.
    pub fn draw(&mut self, canvas: &Canvas, draw: impl FnOnce() -> Result<()>) -> Result<()> {
        let gl = &canvas.gl;
        let width = canvas.size.width as i32;
        let height = canvas.size.height as i32;
        // SAFETY: the canvas's context is current.
        unsafe {
            let of_canvas = gl.get_parameter_framebuffer(glow::DRAW_FRAMEBUFFER_BINDING);
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(self.framebuffer));
            if self.size != canvas.size {
                self.size = canvas.size;
                for (buffer, attachment, format) in [
                    (self.color, glow::COLOR_ATTACHMENT0, glow::RGBA8),
                    (self.depth, glow::DEPTH_ATTACHMENT, glow::DEPTH_COMPONENT24),
                ] {
                    gl.bind_renderbuffer(glow::RENDERBUFFER, Some(buffer));
                    gl.renderbuffer_storage_multisample(glow::RENDERBUFFER, SAMPLES, format, width, height);
                    gl.framebuffer_renderbuffer(
                        glow::FRAMEBUFFER,
                        attachment,
                        glow::RENDERBUFFER,
                        Some(buffer),
                    );
                }
            }
            let outcome = draw();

            gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, of_canvas);
            gl.blit_framebuffer(
                0,
                0,
                width,
                height,
                0,
                0,
                width,
                height,
                glow::COLOR_BUFFER_BIT,
                glow::NEAREST,
            );
            gl.bind_framebuffer(glow::FRAMEBUFFER, of_canvas);
            outcome
        }
    }
}
