//! A batch at one level of detail, and the vertices that the level has moved.

use crate::mesh::indexed::normal_sums;
use crate::mesh::{Batch, DrawOrder, Packed, RESTART};
use glam::Vec3;
use std::cell::LazyCell;
use std::collections::BTreeSet;

#[derive(Clone, Debug)]
pub(crate) struct Level {
    /// Over the batch's vertices.
    pub indices: Vec<u32>,
    /// Where each section's indices begin, and where the last ends.
    pub starts: Vec<usize>,
    /// Empty, or an offset for every vertex that the level uses, in vertex order.
    pub offsets: Vec<(u32, Vec3)>,
}

impl Level {
    pub(crate) fn set_offsets(&mut self, offset: impl Fn(u32) -> Vec3) {
        let used = BTreeSet::from_iter(self.indices.iter().copied());
        self.offsets = used.into_iter().map(|vertex| (vertex, offset(vertex))).collect();
    }

    /// A vertex's place among the offsets.
    fn entry(&self, vertex: u32) -> usize {
        self.offsets.partition_point(|moved| moved.0 < vertex)
    }
}

impl Batch {
    /// Adds each level's moved vertices after the batch's own, and points that level's indices at them.
    pub(crate) fn add_moved_vertices(&self, packed: &mut Packed, order: &mut DrawOrder) {
        let level_starts = Vec::from_iter(order.starts.iter().copied().step_by(self.sections.len()));
        let levels = self.coarser.iter().zip(level_starts.windows(2).skip(1));
        let sums_of = |indices: &[u32]| normal_sums(self.positions(), indices.as_chunks().0);
        let full_detail = LazyCell::new(|| sums_of(self.indices()));
        for (level, range) in levels.filter(|(level, _)| !level.offsets.is_empty()) {
            let (first, simplified) =
                (packed.vertices.len() / packed.stride, LazyCell::new(|| sums_of(&level.indices)));
            for &(vertex, offset) in &level.offsets {
                let vertex = vertex as usize;
                // Turning the stored normal as the surface has turned keeps what an artist did to it.
                let turned = self.mesh.normals.get(vertex).map(|&normal| {
                    let [before, after] =
                        [full_detail[vertex], simplified[vertex]].map(Vec3::normalize_or_zero);
                    (normal + after - before).normalize_or(normal)
                });
                packed.push_copy(vertex, self.positions()[vertex] + offset, turned);
            }
            for index in order.indices[range[0]..range[1]].iter_mut().filter(|index| **index != RESTART) {
                *index = (first + level.entry(*index)) as u32;
            }
        }
    }
}
