//! MikkTSpace tangents.

use crate::mesh::indexed::gather;
use crate::mesh::process::weld::{bits, first_equal};
use crate::mesh::{Mesh, Piece, Selector};
use bevy_mikktspace::{Geometry, TangentSpace, generate_tangents};
use glam::Vec4;

struct Corners<'a> {
    mesh: &'a Mesh,
    uv_set: usize,
    tangents: Vec<Vec4>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.mesh.indices[face * 3 + corner] as usize
    }
}

impl Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.mesh.triangles().len()
    }

    fn num_vertices_of_face(&self, _face: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.positions[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.normals[self.vertex(face, corner)].into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        // A normal map's green points up the image, and v runs down it.
        let uv = self.mesh.uvs[self.uv_set][self.vertex(face, corner)];
        [uv.x, 1.0 - uv.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        self.tangents[face * 3 + corner] = space.unwrap_or_default().tangent_encoded().into();
    }
}

impl Piece {
    /// Generates missing tangents, splitting the vertices whose corners disagree. Without normals
    /// or UVs nothing is generated, and the fragment shader derives a frame instead.
    pub(crate) fn generate_tangents(&mut self, uv_set: usize) {
        let mesh = &self.mesh;
        let has_inputs =
            !(mesh.normals.is_empty() || mesh.uvs[uv_set].is_empty() || mesh.triangles().is_empty());
        if !(has_inputs && mesh.tangents.is_empty() && self.is_regular) {
            return;
        }
        let mut corners = Corners { mesh, uv_set, tangents: vec![Vec4::ONE; mesh.indices.len()] };
        if generate_tangents(&mut corners).is_err() {
            return;
        }
        let keys =
            mesh.indices.iter().zip(&corners.tangents).map(|(vertex, t)| (vertex, t.to_array().map(bits)));
        let (indices, tangents) = (first_equal(keys), corners.tangents);
        // One vertex a corner for now; ordering for the cache drops those that no index names.
        self.sources = gather(&self.sources, &mesh.indices);
        self.mesh = Mesh { indices, tangents, ..Selector::new(mesh).gather(&mesh.indices) };
        self.mesh.repair_normals();
    }
}
