//! Normals by a crease angle.

use crate::mesh::{Lists, PolygonMesh, polygon_normal};
use glam::Vec3;

/// Where more faces meet, each is compared with their mean and not with every other, which keeps the work linear.
const MOST_COMPARED_FACES: usize = 64;

/// Keeps faces that meet at exactly the crease angle, or lie in one plane, from going either way by rounding.
const COSINE_TOLERANCE: f32 = 1e-6;

/// For each corner, the mean normal of the faces at its vertex that differ from its own by less than the angle.
pub(super) fn creased_normals(mesh: &PolygonMesh, crease_angle: f32) -> Vec<Vec3> {
    let normal_of = |face: &[u32]| {
        let outline: Vec<Vec3> = face.iter().map(|&vertex| mesh.positions[vertex as usize]).collect();
        polygon_normal(&outline).normalize_or_zero()
    };
    let face_normals: Vec<Vec3> = mesh.faces.iter().map(normal_of).collect();

    let mut corners = Vec::with_capacity(mesh.faces.items.len());
    for (face, &normal) in mesh.faces.iter().zip(&face_normals) {
        corners.extend(face.iter().map(|&vertex| (vertex, normal)));
    }
    let around = Lists::group(mesh.positions.len(), corners.iter().copied());
    let means: Vec<Vec3> =
        around.iter().map(|normals| normals.iter().sum::<Vec3>().normalize_or_zero()).collect();

    let least_cosine = crease_angle.min(std::f32::consts::PI).cos() - COSINE_TOLERANCE;
    let smoothed = |&(vertex, own): &(u32, Vec3)| {
        let mut neighbours = around.get(vertex as usize);
        if neighbours.len() > MOST_COMPARED_FACES {
            neighbours = std::slice::from_ref(&means[vertex as usize]);
        }
        let sum: Vec3 = neighbours.iter().filter(|other| other.dot(own) >= least_cosine).sum();
        sum.normalize_or(own)
    };
    corners.iter().map(smoothed).collect()
}
