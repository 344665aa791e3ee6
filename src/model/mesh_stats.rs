//! What indexing, packing and ordering gained.

use super::model::Model;
use crate::handle::{MaterialId, PartId};
use crate::mesh::{Normals, Strips, Topology, cache_misses, pack};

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
    /// The share of each mesh in those totals.
    pub meshes: Vec<MeshSize>,
}

/// What one material of one part costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields mean what those of `MeshStats` do")]
pub struct MeshSize {
    pub part: PartId,
    pub material: MaterialId,
    pub vertices: usize,
    pub triangles: usize,
    pub bytes: usize,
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

            let starts = batch.draw_order(Strips::Allowed).starts;
            let bytes_per_index = if batch.has_wide_indices() { size_of::<u32>() } else { size_of::<u16>() };
            for ((section, indices), [start, end]) in batch.section_indices().zip(starts.array_windows()) {
                let vertices = section.vertices.len();
                let triangles = if batch.topology() == Topology::Triangles { indices.len() / 3 } else { 0 };
                let bytes = vertices * bytes_per_vertex + (end - start) * bytes_per_index;
                stats.meshes.push(MeshSize {
                    part: section.part,
                    material: section.material,
                    vertices,
                    triangles,
                    bytes,
                });
                stats.bytes += bytes;
            }
            stats.batches += 1;
            stats.vertices += vertex_count;
            stats.triangles += batch.mesh.triangles().len();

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
