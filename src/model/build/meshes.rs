//! Adds indexed meshes to a builder, as pieces of one material each.

use super::binding::{Binding, BoundPiece};
use super::budget::{MemoryBudget, Unlimited};
use super::builder::ModelBuilder;
use crate::error::{Result, WarningKind, ensure};
use crate::handle::{MaterialId, PartId};
use crate::mesh::{Mesh, Normalized, Piece, Selection, Selector, Surface};
use glam::Vec3;

/// A mesh as it was given, before any vertex is welded or split.
pub(super) struct SourceMesh<'a> {
    pub positions: &'a [Vec3],
    /// For each vertex, the vertex that it is welded to, which may be itself.
    pub welded_to: &'a [u32],
    pub polygon_count: usize,
    pub corner_count: usize,
}

/// Where a mesh begins in its part's numbering of source vertices and polygons.
pub(super) struct SourceOffsets {
    pub first_vertex: u32,
    pub first_polygon: u32,
}

impl ModelBuilder {
    /// Adds a mesh to a part, welding its identical vertices. A part numbers its source vertices and
    /// polygons on from one mesh to the next.
    pub fn add_mesh(
        &mut self,
        part: PartId,
        binding: Binding,
        material: MaterialId,
        mut mesh: Mesh,
    ) -> Result<()> {
        let indices = std::mem::take(&mut mesh.indices);
        let surface = Surface { material, topology: mesh.topology, indices };
        self.add_surfaces(part, &[binding], mesh, &[surface], &mut Unlimited)
    }

    /// Adds surfaces that share the vertices of `mesh`, once for each binding.
    pub(crate) fn add_surfaces(
        &mut self,
        part: PartId,
        bindings: &[Binding],
        mut mesh: Mesh,
        surfaces: &[Surface],
        budget: &mut dyn MemoryBudget,
    ) -> Result<()> {
        let Some(&first_binding) = bindings.first() else { return Ok(()) };
        for surface in surfaces {
            self.asset.material_names.find(surface.material)?;
            surface.topology.validate(&surface.indices, mesh.positions.len())?;
        }
        let index_bytes: usize = surfaces.iter().map(|surface| size_of_val(surface.indices.as_slice())).sum();
        budget.keep(mesh.source_bytes())?;
        budget.borrow(mesh.welding_bytes().saturating_add(index_bytes.saturating_mul(3)))?;
        self.validate_and_normalize(part, first_binding, &mut mesh)?;

        let welded_to = mesh.weld_map();
        let source = SourceMesh {
            positions: &mesh.positions,
            welded_to: &welded_to,
            polygon_count: surfaces.iter().map(polygon_count).sum(),
            corner_count: surfaces.iter().map(|surface| surface.indices.len()).sum(),
        };
        let SourceOffsets { first_vertex, mut first_polygon } = self.record_source(part, &source);

        let mut selector = Selector::new(&mesh);
        for surface in surfaces {
            let welded_indices = surface.indices.iter().map(|&index| welded_to[index as usize]).collect();
            let Selection { mesh: selected, used_vertices } =
                selector.select(welded_indices, surface.topology);
            let source_vertices = used_vertices.iter().map(|vertex| first_vertex + vertex).collect();
            let source_polygons = (first_polygon..).take(polygon_count(surface)).collect();
            first_polygon += polygon_count(surface) as u32;

            let piece = Piece::new(part, surface.material, selected, source_vertices, source_polygons);
            self.add_piece(bindings, piece, budget)?;
        }
        Ok(())
    }

    /// Checks a mesh and all that it refers to. Normalises its weights under a skin, and drops them
    /// under any other binding.
    pub(super) fn validate_and_normalize(
        &mut self,
        part: PartId,
        binding: Binding,
        mesh: &mut Mesh,
    ) -> Result<()> {
        let name = self.asset.part_names.name(part)?;
        mesh.validate()?;
        for target in &mesh.morphs {
            self.asset.skeleton.morphs.find(target.morph)?;
        }

        let influences = std::mem::take(&mut mesh.influences);
        match binding {
            Binding::Static => {}
            Binding::Joint(joint) => {
                self.asset.skeleton.joints.find(joint)?;
            }
            Binding::Skin(skin) => {
                ensure!(skin.index() < self.skins.len(), "the skin belongs to another builder");
                let joint_count = self.skins[skin.index()].len();
                let Normalized { influences: normalized, corrected } =
                    influences.normalized(mesh.positions.len(), joint_count)?;
                mesh.influences = normalized;

                if corrected > 0 {
                    let message =
                        format!("part {name:?}: the weights of {corrected} vertices did not sum to 1");
                    self.warn(WarningKind::Weights, message);
                }
            }
        }
        Ok(())
    }

    /// Appends a mesh's vertices and polygons to those that its part has been given.
    pub(super) fn record_source(&mut self, part: PartId, source: &SourceMesh) -> SourceOffsets {
        let part = self.part_mut(part);
        let first_vertex = part.weld_map.len() as u32;
        let first_polygon = part.polygon_count;

        part.positions.extend(source.positions);
        part.weld_map.extend(source.welded_to.iter().map(|vertex| first_vertex + vertex));
        part.polygon_count += source.polygon_count as u32;
        part.corners += source.corner_count;

        SourceOffsets { first_vertex, first_polygon }
    }

    /// Readies a piece for drawing, and keeps a copy of it for each binding. An empty piece is dropped.
    pub(super) fn add_piece(
        &mut self,
        bindings: &[Binding],
        mut piece: Piece,
        budget: &mut dyn MemoryBudget,
    ) -> Result<()> {
        if piece.mesh.indices.is_empty() {
            return Ok(());
        }

        let material = &self.asset.materials[piece.material.index()];
        budget.borrow(piece.mesh.ordering_bytes())?;
        piece.mesh.repair_normals();
        // Without tangents the fragment shader derives a frame, so a mesh that is too large for them does without.
        if let Some(normal_map) = &material.normal_map
            && budget.borrow(piece.mesh.tangent_bytes()).is_ok()
        {
            piece.generate_tangents(normal_map.uv_set);
        }
        piece.keeps_order = material.is_blended();
        piece.order_for_cache();
        budget.keep(piece.mesh.piece_bytes().saturating_mul(bindings.len()))?;

        // The last copy is the piece itself, so a single binding costs no clone.
        let copies = std::iter::repeat_n(piece, bindings.len());
        for (&binding, piece) in bindings.iter().zip(copies) {
            self.pieces.push(BoundPiece { binding, piece });
        }
        Ok(())
    }
}

fn polygon_count(surface: &Surface) -> usize {
    surface.indices.len() / surface.topology.corners()
}
