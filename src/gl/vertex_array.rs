//! Vertex arrays, with their attributes and indices.

use super::buffer::Buffer;
use super::gl::{Gl, buffer_size, created};
use super::platform::Object;
use super::state::setting::Setting;
use crate::error::Result;
use glow::HasContext;

#[derive(Clone, Copy, Debug)]
pub(crate) struct VertexArray {
    raw: glow::VertexArray,
}

/// How an attribute is stored: the number of its components, and their GL type.
#[derive(Clone, Copy)]
pub(crate) enum Format {
    /// Read as floats; integer types are normalised.
    Float(u8, u32),
    /// Read as integers.
    Integer(u8, u32),
}

/// How often an attribute advances to its next value.
#[derive(Clone, Copy)]
pub(crate) enum InputRate {
    PerVertex,
    PerInstance,
}

/// An index buffer, and how to read it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Indices {
    pub buffer: Buffer,
    /// Whether an index has 32 bits instead of 16.
    pub wide: bool,
    /// Whether the index with all bits set ends a strip.
    pub restarts: bool,
}

impl Indices {
    pub(super) fn gl_type(self) -> u32 {
        if self.wide { glow::UNSIGNED_INT } else { glow::UNSIGNED_SHORT }
    }

    pub(super) fn bytes_per_index(self) -> usize {
        if self.wide { size_of::<u32>() } else { size_of::<u16>() }
    }

    pub(super) fn restart_index(self) -> Option<u32> {
        let all_bits_set = if self.wide { u32::MAX } else { u16::MAX.into() };
        self.restarts.then_some(all_bits_set)
    }
}

impl Gl {
    /// A buffer of indices that never change.
    pub fn index_buffer(&self, bytes: &[u8]) -> Result<Buffer> {
        buffer_size(bytes.len())?;
        let buffer = self.unbound_buffer()?;

        // In WebGL a buffer holds indices only if it was first bound as such, which takes a vertex array.
        let scratch = self.vertex_array(Some(Indices { buffer, wide: false, restarts: false }))?;
        self.delete_vertex_array(scratch);

        self.fill_static_buffer(buffer, bytes);
        Ok(buffer)
    }

    /// A new vertex array, left bound.
    pub fn vertex_array(&self, indices: Option<Indices>) -> Result<VertexArray> {
        // SAFETY: takes no pointer.
        let raw = created(unsafe { self.raw.create_vertex_array() })?;
        let array = VertexArray { raw };
        self.bind_vertex_array(array);

        // The index binding belongs to the vertex array, not to the host, so it bypasses the journal.
        let index_buffer = indices.map(|indices| indices.buffer.raw);
        // SAFETY: takes no pointer.
        unsafe { self.raw.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, index_buffer) };
        Ok(array)
    }

    pub fn bind_vertex_array(&self, array: VertexArray) {
        self.set(Setting::VertexArray, [array.raw.name()]);
    }

    pub fn delete_vertex_array(&self, array: VertexArray) {
        // SAFETY: takes no pointer.
        unsafe { self.raw.delete_vertex_array(array.raw) };
        self.forget_bindings();
    }

    /// Switches an attribute of the bound vertex array on. It must be pointed at a buffer before a draw.
    pub fn enable_attribute(&self, location: u32, rate: InputRate) {
        let divisor = match rate {
            InputRate::PerVertex => 0,
            InputRate::PerInstance => 1,
        };
        // SAFETY: takes no pointer.
        unsafe {
            self.raw.enable_vertex_attrib_array(location);
            self.raw.vertex_attrib_divisor(location, divisor);
        }
    }

    /// Makes an attribute of the bound vertex array read `buffer`. `offset` and `stride` are in bytes.
    pub fn point_attribute(
        &self,
        location: u32,
        format: Format,
        buffer: Buffer,
        offset: usize,
        stride: usize,
    ) {
        self.bind_buffer(glow::ARRAY_BUFFER, Some(buffer));

        let gl = &self.raw;
        let offset = offset as i32;
        let stride = stride as i32;
        // SAFETY: a buffer is bound, so the offset is no address.
        unsafe {
            match format {
                Format::Float(count, gl_type) => {
                    let normalized = true;
                    gl.vertex_attrib_pointer_f32(location, count.into(), gl_type, normalized, stride, offset);
                }
                Format::Integer(count, gl_type) => {
                    gl.vertex_attrib_pointer_i32(location, count.into(), gl_type, stride, offset);
                }
            }
        }
    }
}
