//! Draw calls, compute dispatches, and transform feedback, which records a vertex shader's outputs in a buffer.

use super::buffer::Buffer;
use super::gl::{Gl, created};
use super::platform::{Name, Object};
use super::state::setting::Setting;
use super::texture::TextureObject;
use super::vertex_array::Indices;
use crate::error::Result;
use glow::HasContext;
use std::ops::Range;

/// The work groups that every driver allows along one axis of a dispatch.
const MAX_GROUPS_PER_AXIS: u32 = 65_535;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Primitive {
    Points = glow::POINTS as isize,
    Lines = glow::LINES as isize,
    Triangles = glow::TRIANGLES as isize,
    Strips = glow::TRIANGLE_STRIP as isize,
}

impl Gl {
    /// Draws a range of the bound vertex array's `indices`.
    pub fn draw(&self, primitive: Primitive, indices: Indices, range: Range<usize>, instances: usize) {
        self.set_restart_index(indices.restart_index());

        let mode = primitive as u32;
        let count = range.len() as i32;
        let offset = (range.start * indices.bytes_per_index()) as i32;
        // SAFETY: the vertex array has an index buffer, so the offset is no address. Meshes are
        // validated, so no index leaves the vertex buffers.
        unsafe { self.raw.draw_elements_instanced(mode, count, indices.gl_type(), offset, instances as i32) };
    }

    /// Draws some `vertices` of the bound vertex array in order.
    pub fn draw_in_order(&self, primitive: Primitive, vertices: Range<usize>, instances: usize) {
        self.set_restart_index(None);

        let first = vertices.start as i32;
        let count = vertices.len() as i32;
        // SAFETY: callers count the vertices that they put in the buffers.
        unsafe { self.raw.draw_arrays_instanced(primitive as u32, first, count, instances as i32) };
    }

    /// Runs at least `groups` groups of the compute program in use over three storage buffers. Whatever
    /// reads the buffers afterwards, in any way, sees the result.
    pub fn dispatch(&self, buffers: [Buffer; 3], groups: u32) {
        assert!(self.capabilities.compute);

        for (index, buffer) in (0..).zip(buffers) {
            self.set(Setting::BufferRange { target: glow::SHADER_STORAGE_BUFFER, index }, [buffer.name()]);
        }

        let columns = groups.min(MAX_GROUPS_PER_AXIS);
        let rows = groups.div_ceil(MAX_GROUPS_PER_AXIS);
        // SAFETY: takes no pointer, and both functions were checked for above.
        unsafe {
            // Earlier draws may still be reading what the dispatch overwrites.
            self.raw.memory_barrier(glow::ALL_BARRIER_BITS);
            self.raw.dispatch_compute(columns, rows, 1);
            self.raw.memory_barrier(glow::ALL_BARRIER_BITS);
        }
    }

    /// `None` switches primitive restart off.
    fn set_restart_index(&self, index: Option<u32>) {
        // The index always has all its bits set, which is the one that ES has fixed.
        let is_fixed = !self.capabilities.profile.is_desktop();
        self.set_enabled(glow::PRIMITIVE_RESTART, index.is_some());
        self.set_enabled(glow::PRIMITIVE_RESTART_FIXED_INDEX, index.is_some() && is_fixed);
        if let Some(index) = index {
            self.set(Setting::RestartIndex, [index]);
        }
    }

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

/// A framebuffer of one pixel that nothing is drawn to.
///
/// Transform feedback fails without a complete framebuffer, and the host may have none bound.
#[derive(Clone, Copy)]
pub(crate) struct IdleTarget {
    framebuffer: glow::Framebuffer,
    texture: TextureObject,
}
