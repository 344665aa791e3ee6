//! Draw calls and compute dispatches.

use super::context::Gl;
use super::objects::buffer::Buffer;
use super::objects::vertex_array::Indices;
use super::state::setting::Setting;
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
}
