//! What indexing, packing and ordering gained.

use super::prepared::Model;
use crate::mesh::{cache_misses, pack};

/// Totals over a model's batches, at full detail.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MeshStats {
    /// Polygon corners, or indices, that were given to the builder.
    pub corners: usize,
    /// Vertices that came out.
    pub vertices: usize,
    /// Triangles.
    pub triangles: usize,
    /// Batches.
    pub batches: usize,
    /// Vertex and index bytes on the GPU.
    pub bytes: usize,
    /// The same vertices with one for every index, and no indices.
    pub unindexed_bytes: usize,
    /// Misses a triangle in a 16-entry FIFO vertex cache, in the order given.
    pub cache_misses_before: f32,
    /// The same after ordering.
    pub cache_misses_after: f32,
}

impl Model {
    /// Measures the model's geometry. This packs every vertex, so it is not for every frame.
    pub fn mesh_stats(&self) -> MeshStats {
        let mut stats = MeshStats {
            corners: self.asset().parts.iter().map(|part| part.corners).sum(),
            ..MeshStats::default()
        };
        for batch in self.batches() {
            let (vertex_bytes, count) =
                (pack(batch, crate::Normals::Standard).stride * 4, batch.positions().len());
            stats.batches += 1;
            stats.vertices += count;
            stats.triangles += batch.mesh.triangles().len();
            stats.bytes += count * vertex_bytes
                + batch.draw_order(true).starts[batch.sections.len()]
                    * if batch.has_wide_indices() { 4 } else { 2 };
            stats.unindexed_bytes += batch.indices().len() * vertex_bytes;
            stats.cache_misses_before += batch.misses_as_given as f32;
            stats.cache_misses_after += cache_misses(&batch.mesh) as f32;
        }
        stats.cache_misses_before /= stats.triangles.max(1) as f32;
        stats.cache_misses_after /= stats.triangles.max(1) as f32;
        stats
    }
}
