//! Fewer triangles over the same vertices (Garland and Heckbert, 1997, by way of meshoptimizer).

use crate::Aabb;
use crate::bounds::stretch;
use crate::mesh::Whole;
use crate::mesh::process::weld::{bits, first_equal};
use glam::Vec3;
use optimesh::simplifier::{
    self as meshopt, Attributes, SimplifyTarget, VertexData, simplify_with_attributes,
};

/// For the weighted mean of a vertex's joints (3), its farthest morph (1), its normal (3) and its
/// colour (3): how much a difference counts against the same difference in position.
const WEIGHTS: [f32; 10] = [0.5, 0.5, 0.5, 1.0, 0.01, 0.01, 0.01, 0.05, 0.05, 0.05];

/// A surface with fewer indices is left as it is.
const FEWEST_INDICES: usize = 48;

/// Simplifies a surface step by step.
pub(crate) struct Simplifier<'a> {
    positions: &'a [Vec3],
    attributes: Vec<[f32; 10]>,
    locks: Vec<u8>,
    /// What each step starts from, and its error.
    source: (Vec<u32>, f32),
}

impl<'a> Simplifier<'a> {
    /// `origins` has each bone's joint in model space. `None` if simplifying would be of no use, or not safe.
    pub fn new(whole: &'a Whole, origins: &[Vec3]) -> Option<Self> {
        let positions = &whole.mesh.positions;
        let bounds = Aabb::from_points(positions.iter().copied());
        let extent = 2.0 * bounds.half_extent().max_element();
        let (mut attributes, mut surfaces) = (Vec::<[f32; 10]>::new(), Vec::new());
        for mesh in whole.batches.iter().map(|batch| &batch.mesh) {
            let (first, mut farthest) = (attributes.len(), vec![0f32; mesh.positions.len()]);
            for (&vertex, offset) in
                mesh.morphs.iter().flat_map(|target| target.vertices.iter().zip(&target.positions))
            {
                farthest[vertex as usize] = farthest[vertex as usize].max(offset.length());
            }
            for (vertex, farthest) in farthest.into_iter().enumerate() {
                let scale = || stretch(&mesh.influences.blend(vertex, whole.palette));
                let reach = if farthest > 0.0 { farthest * scale() / extent } else { 0.0 };
                let pull = |&(bone, weight): &(u32, f32)| (origins[bone as usize] - bounds.center()) * weight;
                let Vec3 { x, y, z } = mesh.influences.of(vertex).iter().map(pull).sum::<Vec3>() / extent;
                let normal = mesh.normals.get(vertex).copied().unwrap_or_default();
                let color = mesh.colors.get(vertex).copied().unwrap_or_default();
                attributes.push([x, y, z, reach, normal.x, normal.y, normal.z, color.x, color.y, color.z]);
                surfaces
                    .push((whole.sections[first + vertex], mesh.uvs.each_ref().map(|uvs| uvs.get(vertex))));
            }
        }
        // Hard edges may melt, but no border of a UV island or a section, or a triangle would span two.
        let twins = first_equal(positions.iter().map(|position| position.to_array().map(bits)));
        let lock = |(surface, twin): (&_, u32)| {
            if *surface == surfaces[twin as usize] { 0 } else { meshopt::SIMPLIFY_VERTEX_PROTECT }
        };
        let locks = surfaces.iter().zip(twins).map(lock).collect();
        let is_sound = (1e-15..1e15).contains(&extent)
            && positions.iter().all(|position| position.is_finite())
            && attributes.as_flattened().iter().all(|value| value.abs() < 1e6);
        (is_sound && whole.mesh.indices.len() >= FEWEST_INDICES && !whole.mesh.has_hubs()).then(|| Self {
            positions,
            attributes,
            locks,
            source: (whole.mesh.indices.clone(), 0.0),
        })
    }

    /// Indices within `error` of the original. Errors must grow from call to call.
    pub fn step(&mut self, error: f32) -> Vec<u32> {
        let (source, spent) = &self.source;
        let vertices = VertexData {
            positions: bytemuck::cast_slice(self.positions),
            count: self.positions.len(),
            stride: size_of::<Vec3>(),
        };
        let attributes = Attributes {
            data: self.attributes.as_flattened(),
            stride: size_of_val(&WEIGHTS),
            weights: &WEIGHTS,
            count: WEIGHTS.len(),
        };
        let target = SimplifyTarget {
            target_index_count: FEWEST_INDICES / 4,
            target_error: (error - spent).max(0.0),
            options: meshopt::SIMPLIFY_ERROR_ABSOLUTE | meshopt::SIMPLIFY_PERMISSIVE,
        };
        let mut indices = source.clone();
        let (length, added) = simplify_with_attributes(
            &mut indices,
            source,
            &vertices,
            &attributes,
            Some(&self.locks),
            &target,
        );
        indices.truncate(length);
        // Going on from a much smaller mesh keeps the total time close to that of one step.
        if 2 * length < source.len() && source.len() > 6000 {
            self.source = (indices.clone(), spent + added);
        }
        indices
    }
}
