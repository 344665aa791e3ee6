//! A batch's index buffer: every level of detail, section by section, as lists or as strips.

use crate::mesh::{Batch, Topology};
use optimesh::stripifier::{stripify, stripify_bound};
use optimesh::vcacheoptimizer::optimize_vertex_cache_strip;

/// Ends a strip. Narrowed to 16 bits, it still does.
pub(crate) const RESTART: u32 = u32::MAX;

pub(crate) struct DrawOrder {
    pub indices: Vec<u32>,
    /// Where each section of each level begins, and where the last ends.
    pub starts: Vec<usize>,
    pub is_strips: bool,
}

impl Batch {
    /// Strips if the batch was built for them and the caller `allows_strips`.
    pub(crate) fn draw_order(&self, allows_strips: bool) -> DrawOrder {
        let is_strips = allows_strips && self.strips && self.topology() == Topology::Triangles;
        let mut order = DrawOrder { indices: Vec::new(), starts: vec![0], is_strips };
        for (indices, starts) in (0..self.level_count()).map(|level| self.level(level)) {
            for (section, range) in self.sections.iter().zip(starts.windows(2)) {
                let list = &indices[range[0]..range[1]];
                if is_strips {
                    let (first, count) = (section.vertices.start as u32, section.vertices.len());
                    let mut local: Vec<u32> = list.iter().map(|index| index - first).collect();
                    if section.is_regular {
                        let unordered = local.clone();
                        optimize_vertex_cache_strip(&mut local, &unordered, count);
                    }
                    let mut strips = vec![RESTART; stripify_bound(list.len()) + 1];
                    let length = stripify(&mut strips, &local, count, RESTART);
                    order.indices.extend(
                        strips[..length].iter().map(|index| index.saturating_add(first)).chain([RESTART]),
                    );
                } else {
                    order.indices.extend(list);
                }
                order.starts.push(order.indices.len());
            }
        }
        order
    }
}
