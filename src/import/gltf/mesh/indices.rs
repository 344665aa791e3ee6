//! The indices of a primitive, as a list of points, lines or triangles.

use super::primitives::Primitive;
use crate::error::{At, Result};
use crate::import::gltf::reader::Reader;
use crate::import::gltf::schema::enum_value;
use crate::mesh::{Surface, Topology};
use gltf::json::mesh::Mode;

impl Reader<'_, '_> {
    /// A primitive's checked indices and its material. `draco_indices` are triangles whatever its mode.
    pub(super) fn read_surface(
        &mut self,
        primitive: &Primitive,
        draco_indices: Option<Vec<u32>>,
        vertex_count: usize,
    ) -> Result<Surface> {
        let mode = enum_value(primitive.typed.mode, "mode")?;
        let material = primitive.material.id;

        let surface = if let Some(indices) = draco_indices {
            self.reserve_indices(indices.len())?;
            Surface { material, topology: Topology::Triangles, indices }
        } else {
            let stored_count = match primitive.typed.indices {
                Some(accessor) => self.accessor_count(accessor.value()).at("indices")?,
                None => vertex_count,
            };
            self.reserve_indices(listed_count(mode, stored_count))?;
            let stored = self.read_indices(primitive, vertex_count)?;
            Surface { material, topology: topology_of(mode), indices: to_list(mode, stored) }
        };

        surface.topology.validate(&surface.indices, vertex_count)?;
        Ok(surface)
    }

    /// The list is unrolled into memory that grows by doubling.
    fn reserve_indices(&mut self, count: usize) -> Result<()> {
        let budget = &mut self.import.budget;
        budget.indices.spend(count).at("indices")?;
        budget.bytes.check(count.saturating_mul(3 * size_of::<u32>())).at("indices")
    }

    /// The indices as stored. A primitive that has none draws its vertices in order.
    fn read_indices(&mut self, primitive: &Primitive, vertex_count: usize) -> Result<Vec<u32>> {
        if let Some(accessor) = primitive.typed.indices {
            let elements = self.read_elements::<u32>(accessor.value()).at("indices")?;
            return elements.cast().at("indices");
        }

        self.import.budget.bytes.spend_each(vertex_count, size_of::<u32>())?;
        Ok((0..vertex_count as u32).collect())
    }
}

fn topology_of(mode: Mode) -> Topology {
    match mode {
        Mode::Points => Topology::Points,
        Mode::Lines | Mode::LineStrip | Mode::LineLoop => Topology::Lines,
        Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan => Topology::Triangles,
    }
}

/// How many indices [`to_list`] makes of `stored_count`, at most.
fn listed_count(mode: Mode, stored_count: usize) -> usize {
    match mode {
        Mode::Points | Mode::Lines | Mode::Triangles => stored_count,
        Mode::LineStrip => stored_count.saturating_sub(1).saturating_mul(2),
        Mode::LineLoop => stored_count.saturating_mul(2),
        Mode::TriangleStrip | Mode::TriangleFan => stored_count.saturating_sub(2).saturating_mul(3),
    }
}

/// Unrolls strips, fans and loops. Indices left over at the end are dropped, as GL drops them.
fn to_list(mode: Mode, stored: Vec<u32>) -> Vec<u32> {
    let mut list = match mode {
        Mode::Points | Mode::Lines | Mode::Triangles => stored,
        Mode::LineStrip => unroll_line_strip(&stored),
        Mode::LineLoop => unroll_line_loop(stored),
        Mode::TriangleStrip => unroll_triangle_strip(&stored),
        Mode::TriangleFan => unroll_triangle_fan(&stored),
    };

    let left_over = list.len() % topology_of(mode).corners();
    list.truncate(list.len() - left_over);
    list
}

fn unroll_line_strip(strip: &[u32]) -> Vec<u32> {
    strip.windows(2).flatten().copied().collect()
}

fn unroll_line_loop(mut indices: Vec<u32>) -> Vec<u32> {
    if indices.len() > 2 {
        indices.push(indices[0]);
    }
    unroll_line_strip(&indices)
}

fn unroll_triangle_strip(strip: &[u32]) -> Vec<u32> {
    let mut list = Vec::new();
    for (triangle, &[a, b, c]) in strip.array_windows().enumerate() {
        // Every second triangle is flipped, so that all have the same winding.
        let corners = if triangle.is_multiple_of(2) { [a, b, c] } else { [a, c, b] };
        list.extend(corners);
    }
    list
}

fn unroll_triangle_fan(fan: &[u32]) -> Vec<u32> {
    let Some((&center, rim)) = fan.split_first() else { return Vec::new() };
    rim.array_windows().flat_map(|&[a, b]| [a, b, center]).collect()
}
