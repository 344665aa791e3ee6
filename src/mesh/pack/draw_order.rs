//! A batch's index buffer: section by section, as lists or as strips.

use crate::mesh::batch::{Batch, Section};
use crate::mesh::mesh::Topology;
use optimesh::stripifier::{stripify, stripify_bound};
use optimesh::vcacheoptimizer::optimize_vertex_cache_strip;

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
    /// Where each section begins, and where the last ends.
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
        for (section, list) in self.section_indices() {
            if is_strips {
                append_strips(section, list, &mut indices);
            } else {
                indices.extend(list);
            }
            starts.push(indices.len());
        }
        DrawOrder { indices, starts, is_strips }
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
