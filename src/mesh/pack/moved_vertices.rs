//! Gives each level of detail its own copies of the vertices that it has moved.

use super::draw_order::{DrawOrder, RESTART};
use super::vertices::Packed;
use crate::mesh::batch::Batch;
use crate::mesh::indexed::as_triangles;
use crate::mesh::lod::level::MovedVertex;
use crate::mesh::process::normals::normal_sums;
use glam::Vec3;
use std::cell::LazyCell;

impl Batch {
    /// Adds each level's moved vertices after the batch's own, and points that level's indices at them.
    pub(crate) fn add_moved_vertices(&self, packed: &mut Packed, order: &mut DrawOrder) {
        let surface_normals = |indices: &[u32]| normal_sums(self.positions(), as_triangles(indices));
        let full_normals = LazyCell::new(|| surface_normals(self.indices()));

        for (level, level_number) in self.coarser_levels.iter().zip(1..) {
            if level.moved_vertices.is_empty() {
                continue;
            }

            let first_copy = packed.vertex_count();
            let level_normals = LazyCell::new(|| surface_normals(&level.indices));
            for &MovedVertex { vertex, offset } in &level.moved_vertices {
                let vertex = vertex as usize;
                let turn = |&normal: &Vec3| turn_normal(normal, full_normals[vertex], level_normals[vertex]);
                let normal = self.mesh.normals.get(vertex).map(turn);
                packed.push_copy(vertex, self.positions()[vertex] + offset, normal, self.format);
            }

            let start = order.starts[level_number * self.sections.len()];
            let end = order.starts[(level_number + 1) * self.sections.len()];
            for index in &mut order.indices[start..end] {
                if *index != RESTART {
                    *index = (first_copy + level.find_moved(*index)) as u32;
                }
            }
        }
    }
}

/// Turns a stored normal as the surface's own normal has turned, which keeps what an artist did to it.
fn turn_normal(normal: Vec3, surface_before: Vec3, surface_after: Vec3) -> Vec3 {
    (normal + surface_after.normalize_or_zero() - surface_before.normalize_or_zero()).normalize_or(normal)
}
