//! Orders triangles for the post-transform vertex cache.

use super::lists::Lists;
use super::mesh::{Mesh, Topology, as_triangles, gather};
use super::piece::Piece;
use super::selector::Selector;
use optimesh::indexanalyzer::analyze_vertex_cache;
use optimesh::vcacheoptimizer::optimize_vertex_cache;

/// The entries of the FIFO cache in which misses are counted.
const CACHE_SIZE: u32 = 16;

impl Piece {
    /// Orders triangles for the cache if they may be, and vertices by first use. Drops unused vertices.
    pub(crate) fn order_for_cache(&mut self) {
        self.misses_as_given = cache_misses(&self.mesh);

        let mut indices = std::mem::take(&mut self.mesh.indices);
        if self.mesh.topology == Topology::Triangles && self.corner_pairs.is_some() && !self.keeps_order {
            let ordered = cache_order(&indices, self.mesh.positions.len());
            let permutation = find_permutation(as_triangles(&indices), as_triangles(&ordered));
            self.source_polygons = gather(&self.source_polygons, &permutation);
            indices = ordered;
        }

        let selection = Selector::new(&self.mesh).select(indices, self.mesh.topology);
        self.mesh = selection.mesh;
        self.source_vertices = gather(&self.source_vertices, &selection.used_vertices);
    }
}

/// How many vertices are transformed to draw the mesh's triangles.
pub(crate) fn cache_misses(mesh: &Mesh) -> usize {
    let indices = mesh.triangles().as_flattened();
    let statistics = analyze_vertex_cache(indices, mesh.positions.len(), CACHE_SIZE, 0, 0);
    statistics.vertices_transformed as usize
}

/// The same triangles, in an order with fewer cache misses.
pub(crate) fn cache_order(indices: &[u32], vertex_count: usize) -> Vec<u32> {
    let mut ordered = vec![0; indices.len()];
    optimize_vertex_cache(&mut ordered, indices, vertex_count);
    ordered
}

/// For each triangle of `after`, its index in `before`, which has the same triangles in another order.
fn find_permutation(before: &[[u32; 3]], after: &[[u32; 3]]) -> Vec<u32> {
    // Triangles are listed by first vertex, and struck off once matched so that duplicates match in turn.
    let vertex_count = before.iter().map(|&[first, ..]| first as usize + 1).max().unwrap_or(0);
    let by_first_vertex = before.iter().zip(0..).map(|(&[first, ..], index)| (first, Some(index)));
    let mut unmatched = Lists::group(vertex_count, by_first_vertex);

    let mut permutation = Vec::with_capacity(after.len());
    for &triangle in after {
        let [first, ..] = triangle;
        let candidates = unmatched.range(first as usize);
        for candidate in &mut unmatched.items[candidates] {
            if let Some(index) = *candidate
                && before[index as usize] == triangle
            {
                permutation.push(index);
                *candidate = None;
                break;
            }
        }
    }
    permutation
}
