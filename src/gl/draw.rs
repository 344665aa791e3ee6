//! Vertex arrays, draw calls and transform feedback.

use super::state::setting::{Setting, value};
use super::{Buffer, Gl, TextureObject, created};
use crate::Result;
use glow::HasContext;
use std::ops::Range;

#[derive(Clone, Copy, Debug)]
pub(crate) struct VertexArray(glow::VertexArray);

/// How an attribute is stored: a count and a GL type.
#[derive(Clone, Copy)]
pub(crate) enum Format {
    /// Read as floats; integer types are normalised.
    Float(u8, u32),
    Integer(u8, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Primitive {
    Points = glow::POINTS as isize,
    Lines = glow::LINES as isize,
    Triangles = glow::TRIANGLES as isize,
    Strips = glow::TRIANGLE_STRIP as isize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Indices {
    pub buffer: Buffer,
    /// 32 bits each instead of 16.
    pub wide: bool,
    /// Whether the index with all bits set ends a strip.
    pub restarts: bool,
}

/// Transform feedback fails without a complete framebuffer, and the host may have none bound.
pub(crate) struct IdleTarget(glow::Framebuffer, TextureObject);

impl Gl {
    /// A new vertex array, left bound.
    pub fn vertex_array(&self, indices: Option<Indices>) -> Result<VertexArray> {
        // SAFETY: takes no pointer. The index binding belongs to the vertex array, not to the host.
        unsafe {
            let array = VertexArray(created(self.raw.create_vertex_array())?);
            self.bind_vertex_array(array);
            self.raw.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, indices.map(|indices| indices.buffer.0));
            Ok(array)
        }
    }

    pub fn bind_vertex_array(&self, array: VertexArray) {
        self.set(Setting::VertexArray, value([array.0.0.get()]));
    }

    pub fn delete_vertex_array(&self, array: VertexArray) {
        // SAFETY: takes no pointer.
        unsafe { self.raw.delete_vertex_array(array.0) };
        self.forget_bindings();
    }

    /// Switches an attribute of the bound vertex array on. It must be pointed at a buffer before a draw.
    pub fn enable_attribute(&self, location: u32, per_instance: bool) {
        // SAFETY: takes no pointer.
        unsafe {
            self.raw.enable_vertex_attrib_array(location);
            self.raw.vertex_attrib_divisor(location, per_instance.into());
        }
    }

    /// `offset` and `stride` are in bytes.
    pub fn point_attribute(
        &self,
        location: u32,
        format: Format,
        buffer: Buffer,
        offset: usize,
        stride: usize,
    ) {
        self.bind_buffer(glow::ARRAY_BUFFER, Some(buffer));
        let (gl, offset, stride) = (&self.raw, offset as i32, stride as i32);
        // SAFETY: a buffer is bound, so the offset is no address.
        unsafe {
            match format {
                Format::Float(count, kind) => {
                    gl.vertex_attrib_pointer_f32(location, count.into(), kind, true, stride, offset)
                }
                Format::Integer(count, kind) => {
                    gl.vertex_attrib_pointer_i32(location, count.into(), kind, stride, offset)
                }
            }
        }
    }

    /// Draws a range of the bound vertex array's `indices`.
    pub fn draw(&self, primitive: Primitive, indices: Indices, range: Range<usize>, instances: usize) {
        let (kind, size, restart) =
            if indices.wide { (glow::UNSIGNED_INT, 4, u32::MAX) } else { (glow::UNSIGNED_SHORT, 2, 0xffff) };
        self.set_restart(indices.restarts.then_some(restart));
        let (count, offset) = (range.len() as i32, (range.start * size) as i32);
        // SAFETY: the vertex array has an index buffer, so the offset is no address. Meshes are
        // validated, so no index leaves the vertex buffers.
        unsafe { self.raw.draw_elements_instanced(primitive as u32, count, kind, offset, instances as i32) };
    }

    /// Draws the first `count` vertices of the bound vertex array in order.
    pub fn draw_in_order(&self, primitive: Primitive, count: usize) {
        self.set_restart(None);
        // SAFETY: callers count the vertices that they put in the buffers.
        unsafe { self.raw.draw_arrays(primitive as u32, 0, count as i32) };
    }

    fn set_restart(&self, index: Option<u32>) {
        self.enable(glow::PRIMITIVE_RESTART, index.is_some());
        if self.capabilities.fixed_restart_index {
            self.enable(glow::PRIMITIVE_RESTART_FIXED_INDEX, false);
        }
        index.inspect(|&index| self.set(Setting::RestartIndex, value([index])));
    }

    pub fn idle_target(&self) -> Result<IdleTarget> {
        let texture = self.image_texture([1, 1], None, false, &[0; 4])?;
        // SAFETY: takes no pointer.
        unsafe {
            let framebuffer = created(self.raw.create_framebuffer())?;
            self.set(Setting::DrawFramebuffer, value([framebuffer.0.get()]));
            let attached = std::num::NonZeroU32::new(texture.name).map(glow::NativeTexture);
            self.raw.framebuffer_texture_2d(
                glow::DRAW_FRAMEBUFFER,
                glow::COLOR_ATTACHMENT0,
                texture.target,
                attached,
                0,
            );
            Ok(IdleTarget(framebuffer, texture))
        }
    }

    pub fn delete_idle_target(&self, target: IdleTarget) {
        // SAFETY: takes no pointer.
        unsafe { self.raw.delete_framebuffer(target.0) };
        self.delete_texture(target.1);
    }

    /// Records the points that `draw` makes with the program in use into a byte range of `buffer`,
    /// and rasterises nothing.
    pub fn capture(&self, target: &IdleTarget, buffer: Buffer, bytes: Range<usize>, draw: impl FnOnce()) {
        self.set(Setting::DrawFramebuffer, value([target.0.0.get()]));
        self.enable(glow::RASTERIZER_DISCARD, true);
        let range = [buffer.name(), bytes.start as u32, bytes.len() as u32];
        self.set(Setting::BufferRange(glow::TRANSFORM_FEEDBACK_BUFFER, 0), value(range));
        // SAFETY: takes no pointer.
        unsafe { self.raw.begin_transform_feedback(glow::POINTS) };
        draw();
        // SAFETY: takes no pointer.
        unsafe { self.raw.end_transform_feedback() };
        self.put_back(Setting::DrawFramebuffer);
    }

    /// Runs at least `groups` groups of the compute program in use over three storage buffers. Whatever
    /// reads them afterwards, in any way, sees the result.
    pub fn dispatch(&self, buffers: [Buffer; 3], groups: u32) {
        const WIDEST: u32 = 65_535;
        assert!(self.capabilities.compute);
        for (buffer, index) in buffers.into_iter().zip(0..) {
            self.set(Setting::BufferRange(glow::SHADER_STORAGE_BUFFER, index), value([buffer.name()]));
        }
        // SAFETY: takes no pointer, and both functions were checked for above.
        unsafe {
            self.raw.dispatch_compute(groups.min(WIDEST), groups.div_ceil(WIDEST), 1);
            self.raw.memory_barrier(glow::ALL_BARRIER_BITS);
        }
    }
}
