//! What of a batch a call runs over.

use crate::mesh::RESTART;
use std::cell::RefCell;
use std::ops::Range;

#[derive(Clone, Copy)]
pub(crate) enum Traversal<'a> {
    Primitives,
    /// Each vertex once, as a point.
    Vertices,
    /// The vertices of each draw as points, with their bones supplied just as for drawing.
    Used(&'a UsedVertices),
}

/// Stands in for an index buffer, which OpenGL ES 3.0 cannot use in a capture.
pub(crate) struct UsedVertices {
    /// What the batch's index buffer holds.
    indices: Vec<u32>,
    /// The vertices that have been given out, in order.
    visited: RefCell<Vec<u32>>,
}

impl UsedVertices {
    pub fn new(indices: Vec<u32>) -> Self {
        Self { indices, visited: RefCell::default() }
    }

    /// The vertices that some of the indices name, each once, in runs of neighbours.
    pub fn visit(&self, indices: Range<usize>) -> Vec<Range<usize>> {
        let mut vertices = self.indices[indices].to_vec();
        vertices.retain(|&vertex| vertex != RESTART);
        vertices.sort_unstable();
        vertices.dedup();
        self.visited.borrow_mut().extend(&vertices);

        let runs = vertices.chunk_by(|vertex, next| vertex + 1 == *next);
        runs.map(|run| run[0] as usize..run[0] as usize + run.len()).collect()
    }

    pub fn into_visited(self) -> Vec<u32> {
        self.visited.into_inner()
    }
}
