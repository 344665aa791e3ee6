//! Transform feedback: recording a vertex shader's outputs in a buffer.

use super::checks::created;
use super::context::Gl;
use super::objects::buffer::Buffer;
use super::objects::texture::TextureObject;
use super::platform::{Name, Object};
use super::state::setting::Setting;
use crate::error::Result;
use glow::HasContext;
use std::ops::Range;

/// A framebuffer of one pixel that nothing is drawn to.
///
/// Transform feedback fails without a complete framebuffer, and the host may have none bound.
#[derive(Clone, Copy)]
pub(crate) struct IdleTarget {
    framebuffer: glow::Framebuffer,
    texture: TextureObject,
}

impl Gl {
    pub fn idle_target(&self) -> Result<IdleTarget> {
        let texture = self.solid_texture([0; 4])?;

        // SAFETY: takes no pointer.
        let framebuffer = created(unsafe { self.raw.create_framebuffer() })?;
        self.bind_draw_framebuffer(framebuffer);

        // SAFETY: takes no pointer.
        unsafe {
            self.raw.framebuffer_texture_2d(
                glow::DRAW_FRAMEBUFFER,
                glow::COLOR_ATTACHMENT0,
                texture.target,
                texture.raw(),
                0,
            );
        }
        Ok(IdleTarget { framebuffer, texture })
    }

    pub fn delete_idle_target(&self, target: IdleTarget) {
        // SAFETY: takes no pointer.
        unsafe { self.raw.delete_framebuffer(target.framebuffer) };
        self.delete_texture(target.texture);
    }

    /// Records the points that `draw` makes with the program in use into a byte range of `buffer`,
    /// and rasterises nothing. Without a `target`, the host's framebuffer must be complete.
    pub fn capture(
        &self,
        target: Option<IdleTarget>,
        buffer: Buffer,
        bytes: Range<usize>,
        draw: impl FnOnce(),
    ) {
        if let Some(target) = target {
            self.bind_draw_framebuffer(target.framebuffer);
        }
        self.set_enabled(glow::RASTERIZER_DISCARD, true);

        let is_isolated = self.capabilities.profile.isolates_captures();
        if is_isolated {
            self.set(Setting::VertexArray, [0]);
            for target in [glow::ARRAY_BUFFER, glow::COPY_READ_BUFFER, glow::COPY_WRITE_BUFFER] {
                self.bind_buffer(target, None);
            }
        }

        let output = Setting::BufferRange { target: glow::TRANSFORM_FEEDBACK_BUFFER, index: 0 };
        self.set(output, [buffer.name(), bytes.start as Name, bytes.len() as Name]);

        // SAFETY: takes no pointer.
        unsafe { self.raw.begin_transform_feedback(glow::POINTS) };
        draw();
        // SAFETY: takes no pointer.
        unsafe { self.raw.end_transform_feedback() };

        if is_isolated {
            self.set(output, [0]);
        }
    }

    fn bind_draw_framebuffer(&self, framebuffer: glow::Framebuffer) {
        self.set(Setting::DrawFramebuffer, [framebuffer.name()]);
    }
}
