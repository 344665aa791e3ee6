//! What indexing, packing and ordering gained.

use super::model::Model;
use crate::mesh::{Batch, Normals, Strips, cache_misses, pack};

/// Totals over a model's batches, at full detail.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MeshStats {
    /// Polygon corners, or indices, that were given to the builder.
    pub corners: usize,
    /// Vertices in the batches, after welding and splitting.
    pub vertices: usize,
    /// Triangles in the batches.
    pub triangles: usize,
    /// How many batches there are.
    pub batches: usize,
    /// Vertex and index bytes on the GPU.
    pub bytes: usize,
    /// The bytes that it would take to store a vertex for every index, and no indices.
    pub unindexed_bytes: usize,
    /// Misses per triangle in a 16-entry FIFO vertex cache, in the order given.
    pub cache_misses_before: f32,
    /// Misses per triangle in the same cache, after ordering.
    pub cache_misses_after: f32,
}

impl Model {
    /// Measures the model's geometry. This packs every vertex, so it is not for every frame.
    pub fn mesh_stats(&self) -> MeshStats {
        let corners = self.asset().parts.iter().map(|part| part.corners).sum();
        let mut stats = MeshStats { corners, ..MeshStats::default() };

        let mut misses_before = 0.0;
        let mut misses_after = 0.0;
        for batch in self.batches() {
            let vertex_count = batch.positions().len();
            let bytes_per_vertex = pack(batch, Normals::Standard).stride * size_of::<u32>();

            stats.batches += 1;
            stats.vertices += vertex_count;
            stats.triangles += batch.mesh.triangles().len();
            stats.bytes += vertex_count * bytes_per_vertex + index_bytes(batch);
            stats.unindexed_bytes += batch.indices().len() * bytes_per_vertex;
            misses_before += batch.misses_as_given as f32;
            misses_after += cache_misses(&batch.mesh) as f32;
        }

        let triangles = stats.triangles.max(1) as f32;
        stats.cache_misses_before = misses_before / triangles;
        stats.cache_misses_after = misses_after / triangles;
        stats
    }
}

/// The size on the GPU of a batch's indices at full detail, as strips if it was built for them.
fn index_bytes(batch: &Batch) -> usize {
    // Full detail comes first, so it ends where the first section of the next level would start.
    let index_count = batch.draw_order(Strips::Allowed).starts[batch.sections.len()];
    let bytes_per_index = if batch.has_wide_indices() { size_of::<u32>() } else { size_of::<u16>() };
    index_count * bytes_per_index
}
