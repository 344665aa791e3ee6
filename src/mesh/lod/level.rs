//! A batch at one level of detail.

use glam::Vec3;

#[derive(Clone, Debug)]
pub(crate) struct Level {
    /// Indices into the batch's vertices.
    pub indices: Vec<u32>,
    /// Where each section's indices begin, and where the last ends.
    pub section_starts: Vec<usize>,
    /// Empty, or every vertex that the level uses, in vertex order.
    pub moved_vertices: Vec<MovedVertex>,
}

/// A vertex that a level has moved to keep the silhouette.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MovedVertex {
    pub vertex: u32,
    /// In the mesh's own space, before skinning.
    pub offset: Vec3,
}

impl Level {
    /// A vertex's index in `moved_vertices`.
    pub fn find_moved(&self, vertex: u32) -> usize {
        self.moved_vertices.partition_point(|moved| moved.vertex < vertex)
    }
}
