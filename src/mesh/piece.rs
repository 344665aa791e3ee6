//! A part's geometry with one material, before it joins a batch.

use super::mesh::{Mesh, Topology};
use super::weld::corner_pairs;
use crate::handle::{JointId, MaterialId, PartId};

/// Primitives of one material, among vertices that other surfaces may use too.
#[derive(Clone)]
pub(crate) struct Surface {
    pub material: MaterialId,
    pub topology: Topology,
    pub indices: Vec<u32>,
}

/// Primitives of one material, with vertices of their own.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub part: PartId,
    pub material: MaterialId,
    pub mesh: Mesh,
    /// Each vertex's number in the part's source data.
    pub source_vertices: Vec<u32>,
    /// Each primitive's polygon number in the part's source data.
    pub source_polygons: Vec<u32>,
    /// [`corner_pairs`] of the mesh as it was given.
    pub corner_pairs: Option<u64>,
    /// Whether the primitives must stay in the order in which they were given.
    pub keeps_order: bool,
    /// See `Section::layer_mask`.
    pub layer_mask: u32,
    /// See `Section::switch`.
    pub switch: Option<JointId>,
    /// Vertex cache misses before the triangles were reordered.
    pub misses_as_given: usize,
}

impl Piece {
    pub fn new(
        part: PartId,
        material: MaterialId,
        mesh: Mesh,
        source_vertices: Vec<u32>,
        source_polygons: Vec<u32>,
    ) -> Self {
        let corner_pairs = corner_pairs(&mesh.positions, &mesh.indices);
        Self {
            part,
            material,
            mesh,
            source_vertices,
            source_polygons,
            corner_pairs,
            keeps_order: false,
            layer_mask: u32::MAX,
            switch: None,
            misses_as_given: 0,
        }
    }
}
