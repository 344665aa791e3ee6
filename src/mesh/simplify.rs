//! Fewer triangles over the same vertices (Garland and Heckbert, 1997, by way of meshoptimizer).

use super::optimize::{bits, cache_order, first_equal};
use super::{Batch, Topology};
use crate::Aabb;
use glam::Vec3;
use optimesh::simplifier::{
    self as meshopt, Attributes, SimplifyTarget, VertexData, simplify_with_attributes,
};

/// For the weighted mean of a vertex's joints (3), its farthest morph (1), its normal (3) and its
/// colour (3): how much a difference counts against the same difference in position.
const WEIGHTS: [f32; 10] = [0.5, 0.5, 0.5, 1.0, 0.01, 0.01, 0.01, 0.05, 0.05, 0.05];

/// Sections with fewer indices are left as they are.
const FEWEST_INDICES: usize = 48;

/// Simplifies one section step by step.
pub(crate) struct Simplifier<'a> {
    first_vertex: u32,
    positions: &'a [Vec3],
    attributes: Vec<[f32; 10]>,
    locks: Vec<u8>,
    /// What each step starts from, and its error.
    source: (Vec<u32>, f32),
    is_worthwhile: bool,
}

impl<'a> Simplifier<'a> {
    /// `joints` has each bone's origin in the space of the rest vertices.
    pub fn for_sections(batch: &'a Batch, joints: &[Vec3]) -> Vec<Self> {
        let (mesh, mut reach) = (&batch.mesh, vec![0f32; batch.positions().len()]);
        for (&vertex, offset) in
            mesh.morphs.iter().flat_map(|target| target.vertices.iter().zip(&target.positions))
        {
            reach[vertex as usize] = reach[vertex as usize].max(offset.length());
        }
        let section = |(section, range): (&super::Section, &[usize])| {
            let (vertices, first_vertex) = (section.vertices.clone(), section.vertices.start as u32);
            let positions = &mesh.positions[vertices.clone()];
            let extent = 2.0 * Aabb::from_points(positions.iter().copied()).half_extent().max_element();
            let attributes = vertices.clone().map(|vertex| {
                let carried: Vec3 = mesh
                    .influences
                    .of(vertex)
                    .iter()
                    .map(|&(bone, weight)| (joints[bone as usize] - section.center) * weight)
                    .sum();
                let (Vec3 { x, y, z }, normal) =
                    (carried / extent, mesh.normals.get(vertex).unwrap_or(&Vec3::ZERO));
                let color = mesh.colors.get(vertex).copied().unwrap_or_default();
                [x, y, z, reach[vertex] / extent, normal.x, normal.y, normal.z, color.x, color.y, color.z]
            });
            // Hard edges may melt, but a UV seam must not, or a triangle would span two islands.
            let twins = first_equal(positions.iter().map(|position| position.to_array().map(bits)));
            let uv = |vertex: usize| mesh.uvs.each_ref().map(|uvs| uvs.get(vertices.start + vertex));
            let lock = |(vertex, &twin): (usize, &u32)| {
                if uv(vertex) == uv(twin as usize) { 0 } else { meshopt::SIMPLIFY_VERTEX_PROTECT }
            };
            let indices: Vec<u32> =
                mesh.indices[range[0]..range[1]].iter().map(|index| index - first_vertex).collect();
            let attributes: Vec<_> = attributes.collect();
            let is_sound = section.is_regular
                && extent < 1e15
                && attributes.as_flattened().iter().all(|value| value.abs() < 1e6);
            let is_worthwhile =
                is_sound && mesh.topology == Topology::Triangles && indices.len() >= FEWEST_INDICES;
            Self {
                first_vertex,
                positions,
                attributes,
                locks: twins.iter().enumerate().map(lock).collect(),
                source: (indices, 0.0),
                is_worthwhile,
            }
        };
        batch.sections.iter().zip(batch.starts.windows(2)).map(section).collect()
    }

    /// The batch's indices for this section, within `error` of the original. Errors must grow from call to call.
    pub fn step(&mut self, error: f32) -> Vec<u32> {
        let (source, spent) = &self.source;
        let mut indices = source.clone();
        if self.is_worthwhile && error > *spent {
            let count = self.positions.len();
            let vertices = VertexData {
                positions: bytemuck::cast_slice(self.positions),
                count,
                stride: size_of::<Vec3>(),
            };
            let attributes = Attributes {
                data: self.attributes.as_flattened(),
                stride: size_of_val(&WEIGHTS),
                weights: &WEIGHTS,
                count: WEIGHTS.len(),
            };
            let options = meshopt::SIMPLIFY_ERROR_ABSOLUTE | meshopt::SIMPLIFY_PERMISSIVE;
            let target = SimplifyTarget {
                target_index_count: FEWEST_INDICES / 4,
                target_error: error - spent,
                options,
            };
            let (length, added) = simplify_with_attributes(
                &mut indices,
                source,
                &vertices,
                &attributes,
                Some(&self.locks),
                &target,
            );
            indices = cache_order(&indices[..length], count);
            // Going on from a much smaller mesh keeps the total time close to that of one step.
            if 2 * length < source.len() && source.len() > 6000 {
                self.source = (indices.clone(), spent + added);
            }
        }
        indices.into_iter().map(|index| index + self.first_vertex).collect()
    }
}
