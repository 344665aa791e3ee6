//! A batch with fewer triangles.

use crate::mesh::batch::Batch;
use crate::mesh::mesh::as_triangles;
use crate::mesh::normals::normal_sums;
use crate::mesh::piece::Piece;
use crate::mesh::selector::{Selection, Selector};
use glam::Vec3;

/// What simplifying has left of a batch.
pub(crate) struct Level {
    /// Indices into the batch's vertices.
    pub indices: Vec<u32>,
    /// Where each section's indices begin, and where the last ends.
    pub section_starts: Vec<usize>,
    /// Empty, or every vertex that the level uses, in vertex order.
    pub moved_vertices: Vec<MovedVertex>,
}

/// A vertex that a level has moved to keep the silhouette.
#[derive(Clone, Copy)]
pub(crate) struct MovedVertex {
    pub vertex: u32,
    /// In the mesh's own space, before skinning.
    pub offset: Vec3,
}

impl Level {
    /// A vertex's index in `moved_vertices`.
    pub(super) fn find_moved(&self, vertex: u32) -> usize {
        self.moved_vertices.partition_point(|moved| moved.vertex < vertex)
    }

    /// A batch with the same sections as `full`, and only the vertices that this level uses.
    pub fn to_batch(&self, full: &Batch) -> Batch {
        let surface_normals = |indices: &[u32]| normal_sums(full.positions(), as_triangles(indices));
        let turns =
            (!self.moved_vertices.is_empty()).then(|| [full.indices(), &self.indices].map(surface_normals));

        let mut selector = Selector::new(&full.mesh);
        let mut pieces = Vec::new();
        for (section, &[start, end]) in full.sections.iter().zip(self.section_starts.array_windows()) {
            let Selection { mut mesh, used_vertices } =
                selector.select(self.indices[start..end].to_vec(), full.topology());
            for (index, &vertex) in used_vertices.iter().enumerate() {
                let Some([before, after]) = &turns else { break };
                mesh.positions[index] += self.moved_vertices[self.find_moved(vertex)].offset;
                if let Some(normal) = mesh.normals.get_mut(index) {
                    *normal = turn_normal(*normal, before[vertex as usize], after[vertex as usize]);
                }
            }
            let piece = Piece::new(section.part, section.material, mesh, Vec::new(), Vec::new());
            pieces.push(Piece { keeps_order: section.keeps_order, ..piece });
        }
        Batch::new(pieces, full.format, full.prefers_strips)
    }
}

/// Turns a stored normal as the surface's own normal has turned, which keeps what an artist did to it.
fn turn_normal(normal: Vec3, surface_before: Vec3, surface_after: Vec3) -> Vec3 {
    (normal + surface_after.normalize_or_zero() - surface_before.normalize_or_zero()).normalize_or(normal)
}
