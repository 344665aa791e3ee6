//! MikkTSpace tangents.

use super::mesh::{Mesh, gather};
use super::piece::Piece;
use super::selector::Selector;
use super::weld::{first_equal, float_key};
use bevy_mikktspace::{Geometry, TangentSpace, generate_tangents};
use glam::Vec4;

impl Piece {
    /// Generates missing tangents, splitting the vertices whose corners disagree. Without normals
    /// or UVs nothing is generated, and the fragment shader derives a frame instead.
    pub(crate) fn generate_tangents(&mut self, uv_set: usize) {
        let mesh = &self.mesh;
        let lacks_inputs =
            mesh.normals.is_empty() || mesh.uvs[uv_set].is_empty() || mesh.triangles().is_empty();
        if lacks_inputs || !mesh.tangents.is_empty() || self.corner_pairs.is_none() {
            return;
        }
        let Some(tangents) = corner_tangents(mesh, uv_set) else { return };

        // Each corner becomes a vertex, but the indices name only the first of those that agree. Ordering
        // for the cache drops the rest.
        let tangent_keys = tangents.iter().map(|tangent| tangent.to_array().map(float_key));
        let indices = first_equal(mesh.indices.iter().zip(tangent_keys));
        let corners = Selector::new(mesh).gather(&mesh.indices);

        self.source_vertices = gather(&self.source_vertices, &mesh.indices);
        self.mesh = Mesh { indices, tangents, ..corners };
        self.mesh.repair_normals();
    }
}

/// A tangent for each corner of each triangle, or `None` if MikkTSpace fails.
fn corner_tangents(mesh: &Mesh, uv_set: usize) -> Option<Vec<Vec4>> {
    // MikkTSpace searches the whole mesh for each corner of a collapsed triangle, so it is shown none.
    let is_collapsed = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| mesh.positions[vertex as usize]);
        a == b || b == c || c == a
    };
    let triangles: Vec<[u32; 3]> =
        mesh.triangles().iter().copied().filter(|triangle| !is_collapsed(triangle)).collect();
    let tangents = vec![Vec4::ONE; 3 * triangles.len()];
    let mut corners = Corners { mesh, triangles, uv_set, tangents };
    generate_tangents(&mut corners).ok()?;

    // A collapsed triangle's corners share a tangent that their vertices have elsewhere, and so split none.
    let mut by_vertex = vec![Vec4::X + Vec4::W; mesh.positions.len()];
    for (&vertex, &tangent) in corners.triangles.as_flattened().iter().zip(&corners.tangents) {
        by_vertex[vertex as usize] = tangent;
    }
    let mut generated = corners.tangents.chunks(3);
    let mut tangents = Vec::with_capacity(mesh.indices.len());
    for triangle in mesh.triangles() {
        if is_collapsed(triangle) {
            tangents.extend(triangle.map(|vertex| by_vertex[vertex as usize]));
        } else {
            tangents.extend(generated.next()?);
        }
    }
    Some(tangents)
}

/// A mesh's triangle corners, as MikkTSpace reads and writes them.
struct Corners<'a> {
    mesh: &'a Mesh,
    triangles: Vec<[u32; 3]>,
    uv_set: usize,
    tangents: Vec<Vec4>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.triangles[face][corner] as usize
    }
}

impl Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.triangles.len()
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
