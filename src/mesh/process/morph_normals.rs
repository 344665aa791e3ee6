//! Makes normals follow when some vertices move.

use crate::mesh::indexed::area_normal;
use crate::mesh::lists::Lists;
use crate::mesh::process::weld::{bits, first_equal};
use crate::mesh::{Mesh, MorphTarget};
use foldhash::HashMap;
use glam::Vec3;

/// The triangles around each point of a surface. Vertices with the same position and normal are one
/// point, so UV seams and material borders stay closed.
pub(crate) struct Neighbours<'a> {
    mesh: &'a Mesh,
    /// For each vertex, the first one of its point.
    points: Vec<u32>,
    /// By point.
    members: Lists<u32>,
    triangles: Lists<u32>,
}

/// For each vertex, the first with its position and normal.
pub(crate) fn points(mesh: &Mesh) -> Vec<u32> {
    let key = |(vertex, position): (usize, &Vec3)| {
        [position, mesh.normals.get(vertex).unwrap_or(&Vec3::ZERO)].map(|v| v.to_array().map(bits))
    };
    first_equal(mesh.positions.iter().enumerate().map(key))
}

impl<'a> Neighbours<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
        let points = points(mesh);
        let corners = mesh
            .triangles()
            .as_flattened()
            .iter()
            .zip(0..)
            .map(|(&vertex, corner)| (points[vertex as usize], corner / 3));
        let (members, triangles) = (
            Lists::group(points.len(), points.iter().copied().zip(0..)),
            Lists::group(points.len(), corners),
        );
        Self { mesh, points, members, triangles }
    }

    /// `target` with offsets that turn each normal as the surface around it turns, in vertex order.
    pub fn with_normals(&self, target: &MorphTarget) -> MorphTarget {
        let (mesh, mut moves) = (self.mesh, HashMap::<u32, [Vec3; 2]>::default());
        target
            .vertices
            .iter()
            .zip(&target.positions)
            .for_each(|(&vertex, &offset)| moves.entry(vertex).or_default()[0] += offset);
        let around = |point: u32| {
            self.triangles.get(point as usize).iter().map(|&index| mesh.triangles()[index as usize])
        };
        let sorted_points = |vertices: &mut dyn Iterator<Item = u32>| {
            let mut points: Vec<u32> = vertices.map(|vertex| self.points[vertex as usize]).collect();
            points.sort_unstable();
            points.dedup();
            points
        };
        let moved = sorted_points(&mut target.vertices.iter().copied().filter(|_| !mesh.normals.is_empty()));
        for point in sorted_points(&mut moved.into_iter().flat_map(around).flatten()) {
            let place = |vertex: u32| {
                mesh.positions[vertex as usize] + moves.get(&vertex).map_or(Vec3::ZERO, |both| both[0])
            };
            let before: Vec3 = around(point).map(|triangle| area_normal(&mesh.positions, triangle)).sum();
            let after: Vec3 =
                around(point).map(|triangle| area_normal(&triangle.map(place), [0, 1, 2])).sum();
            let (axis, normal) = (before.cross(after), mesh.normals[point as usize]);
            if let Some(unit) = axis.try_normalize().filter(|_| normal != Vec3::ZERO) {
                let turned = normal.rotate_axis(unit, axis.length().atan2(before.dot(after)));
                self.members
                    .get(point as usize)
                    .iter()
                    .for_each(|&vertex| moves.entry(vertex).or_default()[1] = turned - normal);
            }
        }
        let mut moves = Vec::from_iter(moves);
        moves.sort_unstable_by_key(|&(vertex, _)| vertex);
        let normals = moves.iter().filter(|_| !mesh.normals.is_empty()).map(|(_, both)| both[1]).collect();
        MorphTarget {
            normals,
            ..MorphTarget::new(target.morph, moves.iter().map(|&(vertex, both)| (vertex, both[0])))
        }
    }
}

impl Mesh {
    /// Gives normal offsets to the blend shapes that have none.
    pub(crate) fn derive_morph_normals(&mut self) {
        if !self.normals.is_empty() && !self.morphs.is_empty() {
            let neighbours = Neighbours::new(self);
            let derive = |target: &MorphTarget| {
                if target.normals.is_empty() { neighbours.with_normals(target) } else { target.clone() }
            };
            self.morphs = self.morphs.iter().map(derive).collect();
        }
    }
}
