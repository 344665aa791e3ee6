//! Adds indexed meshes to a builder, as pieces of one material each.

use super::binding::Binding;
use super::builder::ModelBuilder;
use crate::error::{Result, WarningKind, ensure};
use crate::handle::{MaterialId, PartId};
use crate::mesh::{Mesh, Piece, Selector, Surface};
use glam::Vec3;
use std::sync::Arc;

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
        let surface =
            Surface { material, topology: mesh.topology, indices: std::mem::take(&mut mesh.indices) };
        self.add_surfaces(part, &[binding], mesh, &[surface], &mut |_, _| Ok(()))
    }

    /// Adds surfaces that share their vertices, once for each binding. `charge` sees each copy before it is
    /// made.
    pub(crate) fn add_surfaces(
        &mut self,
        part: PartId,
        bindings: &[Binding],
        mut mesh: Mesh,
        surfaces: &[Surface],
        charge: &mut dyn FnMut(&Selector, &Surface) -> Result<()>,
    ) -> Result<()> {
        let Some(&first_binding) = bindings.first() else { return Ok(()) };
        for surface in surfaces {
            self.asset.material_names.find(surface.material)?;
            surface.topology.validate(&surface.indices, mesh.positions.len())?;
        }
        self.prepare(part, first_binding, &mut mesh)?;
        let (twins, mut selector) = (mesh.twins(), Selector::new(&mesh));
        let face_count = |surface: &Surface| surface.indices.len() / surface.topology.corners();
        let (first_vertex, mut first_face) = self.number(
            part,
            &mesh.positions,
            &twins,
            [
                surfaces.iter().map(face_count).sum(),
                surfaces.iter().map(|surface| surface.indices.len()).sum(),
            ],
        );
        for surface in surfaces {
            bindings.iter().try_for_each(|_| charge(&selector, surface))?;
            let (mesh, used) = selector.select(
                surface.indices.iter().map(|&index| twins[index as usize]).collect(),
                surface.topology,
            );
            let (sources, faces) =
                (used.iter().map(|vertex| first_vertex + vertex), (first_face..).take(face_count(surface)));
            first_face += face_count(surface) as u32;
            let piece = Piece::new(part, surface.material, mesh, sources.collect(), faces.collect());
            self.add_piece(bindings, piece);
        }
        Ok(())
    }

    /// Checks a mesh, and normalises its weights.
    pub(crate) fn prepare(&mut self, part: PartId, binding: Binding, mesh: &mut Mesh) -> Result<()> {
        let name = self.asset.part_names.name(part)?;
        mesh.validate()?;
        for target in &mesh.morphs {
            self.asset.skeleton.morphs.find(target.morph)?;
        }
        let influences = std::mem::take(&mut mesh.influences);
        if let Binding::Joint(joint) = binding {
            self.asset.skeleton.joints.find(joint)?;
        }
        if let Binding::Skin(skin) = binding {
            ensure!(skin.0 < self.skins.len(), "the skin belongs to another builder");
            let corrected;
            (mesh.influences, corrected) =
                influences.normalized(mesh.positions.len(), self.skins[skin.0].len())?;
            if corrected > 0 {
                let message = format!("part {name:?}: the weights of {corrected} vertices did not sum to 1");
                self.warn(WarningKind::Weights, message);
            }
        }
        Ok(())
    }

    /// Counts source vertices and polygons into a part, and returns the first number of each.
    pub(crate) fn number(
        &mut self,
        part: PartId,
        positions: &[Vec3],
        twins: &[u32],
        [faces, corners]: [usize; 2],
    ) -> (u32, u32) {
        let part = Arc::make_mut(&mut self.asset.parts[part.index()]);
        let first = (part.twins.len() as u32, part.face_count);
        part.twins.extend(twins.iter().map(|twin| first.0 + twin));
        part.face_count += faces as u32;
        part.positions.extend(positions);
        part.corners += corners;
        first
    }

    pub(crate) fn add_piece(&mut self, bindings: &[Binding], mut piece: Piece) {
        if piece.mesh.indices.is_empty() {
            return;
        }
        piece.mesh.repair_normals();
        if let Some(map) = &self.asset.materials[piece.material.index()].normal_map {
            piece.generate_tangents(map.uv_set);
        }
        piece.order_for_cache();
        self.pieces.extend(bindings.iter().copied().zip(std::iter::repeat_n(piece, bindings.len())));
    }
}
