//! A batch's index buffer: every level of detail, section by section, as lists or as strips.

use super::vertices::Packed;
use crate::mesh::batch::{Batch, MovedVertex, Section};
use crate::mesh::mesh::{Topology, as_triangles};
use crate::mesh::normals::normal_sums;
use glam::Vec3;
use optimesh::stripifier::{stripify, stripify_bound};
use optimesh::vcacheoptimizer::optimize_vertex_cache_strip;
use std::cell::LazyCell;

/// The index that ends a strip. Narrowed to 16 bits, it still does.
pub(crate) const RESTART: u32 = u32::MAX;

/// Whether an index buffer may hold triangle strips.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Strips {
    Allowed,
    Forbidden,
}

pub(crate) struct DrawOrder {
    pub indices: Vec<u32>,
    /// Where each section of each level begins, and where the last ends.
    pub starts: Vec<usize>,
    pub is_strips: bool,
}

impl Batch {
    /// The index buffer. It holds strips if the batch was built for them and the caller allows them.
    pub(crate) fn draw_order(&self, strips: Strips) -> DrawOrder {
        let may_reorder = !self.sections.iter().any(|section| section.keeps_order);
        let is_strips = strips == Strips::Allowed
            && self.prefers_strips
            && may_reorder
            && self.topology() == Topology::Triangles;

        let mut indices = Vec::new();
        let mut starts = vec![0];
        for level in 0..self.level_count() {
            for (section, list) in self.sections_at_level(level) {
                if is_strips {
                    append_strips(section, list, &mut indices);
                } else {
                    indices.extend(list);
                }
                starts.push(indices.len());
            }
        }
        DrawOrder { indices, starts, is_strips }
    }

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

/// Adds a section's triangle `list` to `indices` as strips, with a restart after the last one too.
fn append_strips(section: &Section, list: &[u32], indices: &mut Vec<u32>) {
    let first_vertex = section.vertices.start as u32;
    let vertex_count = section.vertices.len();

    let mut local: Vec<u32> = list.iter().map(|index| index - first_vertex).collect();
    if !section.has_high_valence {
        let unordered = local.clone();
        optimize_vertex_cache_strip(&mut local, &unordered, vertex_count);
    }

    let mut strips = vec![RESTART; stripify_bound(list.len()) + 1];
    let length = stripify(&mut strips, &local, vertex_count, RESTART);

    // Saturating leaves the restarts as they are.
    indices.extend(strips[..length].iter().map(|index| index.saturating_add(first_vertex)));
    indices.push(RESTART);
}

/// Turns a stored normal as the surface's own normal has turned, which keeps what an artist did to it.
fn turn_normal(normal: Vec3, surface_before: Vec3, surface_after: Vec3) -> Vec3 {
    (normal + surface_after.normalize_or_zero() - surface_before.normalize_or_zero()).normalize_or(normal)
}
