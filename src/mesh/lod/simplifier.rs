//! Fewer triangles over the same vertices (Garland and Heckbert, 1997, by way of meshoptimizer).

use super::rest_surface::RestSurface;
use crate::bounds::{Aabb, stretch};
use crate::mesh::influences::Influence;
use crate::mesh::mesh::Mesh;
use crate::mesh::weld::{corner_pairs, first_at_position};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use optimesh::simplifier::{
    Attributes, SIMPLIFY_ERROR_ABSOLUTE, SIMPLIFY_PERMISSIVE, SIMPLIFY_SPARSE, SIMPLIFY_VERTEX_PROTECT,
    SimplifyTarget, VertexData, simplify_with_attributes,
};
use std::ops::Range;

/// A surface with fewer indices is left as it is.
const MIN_INDICES: usize = 48;

/// No step aims for fewer indices than this.
const TARGET_INDICES: usize = 12;

/// A step goes on from an earlier result only if that has halved a mesh with more indices than this.
const LARGE_MESH_INDICES: usize = 6000;

/// The model sizes, and the largest attribute, that are safe for the simplifier's arithmetic.
const SAFE_SIZES: Range<f32> = 1e-15..1e15;
const MAX_ATTRIBUTE: f32 = 1e6;

/// What the simplifier keeps besides the shape. Lengths are relative to the model's size.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct VertexAttributes {
    /// The weighted mean of the vertex's joints.
    mean_joint: Vec3,
    /// The farthest that a blend shape moves the vertex.
    morph_distance: f32,
    normal: Vec3,
    color: Vec3,
}

/// How much a difference in each attribute counts against the same difference in position.
const WEIGHTS: VertexAttributes = VertexAttributes {
    mean_joint: Vec3::splat(0.5),
    morph_distance: 1.0,
    normal: Vec3::splat(0.01),
    color: Vec3::splat(0.05),
};

/// Simplifies a surface step by step.
pub(crate) struct Simplifier<'a> {
    positions: &'a [Vec3],
    attributes: Vec<VertexAttributes>,
    /// meshoptimizer's flags for each vertex.
    locks: Vec<u8>,
    options: u32,
    /// The indices that each step starts from.
    base_indices: Vec<u32>,
    /// How far those are from the original.
    base_error: f32,
}

impl<'a> Simplifier<'a> {
    /// Keeps the borders of UV islands and sections. `joint_positions` has each bone's joint in model space. `None` if simplifying would be of no use, or
    /// not safe.
    pub fn keeping_seams(surface: &'a RestSurface, joint_positions: &[Vec3]) -> Option<Self> {
        let mesh = surface.mesh();
        let attributes = |center, size| vertex_attributes(surface, joint_positions, center, size);
        let simplifier = Self::new(&mesh.positions, mesh.indices.clone(), attributes)
            .filter(|_| mesh.indices.len() >= MIN_INDICES)?;
        Some(Self { locks: seam_locks(surface), ..simplifier })
    }

    /// Keeps only the shape and how it bends. `indices` must be welded.
    pub fn across_seams(
        positions: &'a [Vec3],
        indices: Vec<u32>,
        influences: &[&[Influence]],
        joint_positions: &[Vec3],
    ) -> Option<Self> {
        let attributes = |center, size| {
            let of_vertex = |own: &&[Influence]| VertexAttributes {
                mean_joint: mean_joint(own, joint_positions, center) / size,
                ..Zeroable::zeroed()
            };
            influences.iter().map(of_vertex).collect()
        };
        Some(Self {
            options: SIMPLIFY_PERMISSIVE | SIMPLIFY_SPARSE,
            ..Self::new(positions, indices, attributes)?
        })
    }

    /// `attributes` gets the centre and the size of the bounds.
    fn new(
        positions: &'a [Vec3],
        indices: Vec<u32>,
        attributes: impl FnOnce(Vec3, f32) -> Vec<VertexAttributes>,
    ) -> Option<Self> {
        let bounds = Aabb::from_points(positions.iter().copied());
        let size = 2.0 * bounds.half_extent().max_element();
        let attributes = attributes(bounds.center(), size);

        let attribute_floats: &[f32] = bytemuck::cast_slice(&attributes);
        let is_safe = SAFE_SIZES.contains(&size)
            && positions.iter().all(|position| position.is_finite())
            && attribute_floats.iter().all(|value| value.abs() < MAX_ATTRIBUTE)
            && corner_pairs(positions, &indices).is_some();
        let locks = vec![0; positions.len()];
        is_safe.then_some(Self {
            positions,
            attributes,
            locks,
            options: SIMPLIFY_PERMISSIVE,
            base_indices: indices,
            base_error: 0.0,
        })
    }

    /// Indices within `error` of the original. Errors must grow from call to call.
    pub fn step(&mut self, error: f32) -> Vec<u32> {
        let vertices = VertexData {
            positions: bytemuck::cast_slice(self.positions),
            count: self.positions.len(),
            stride: size_of::<Vec3>(),
        };
        let weights: &[f32] = bytemuck::cast_slice(&[WEIGHTS]);
        let attributes = Attributes {
            data: bytemuck::cast_slice(&self.attributes),
            stride: size_of::<VertexAttributes>(),
            weights,
            count: weights.len(),
        };
        let target = SimplifyTarget {
            target_index_count: TARGET_INDICES,
            target_error: (error.powi(2) - self.base_error.powi(2)).max(0.0).sqrt(),
            options: SIMPLIFY_ERROR_ABSOLUTE | self.options,
        };

        let base = &self.base_indices;
        let mut indices = base.clone();
        let (length, added_error) =
            simplify_with_attributes(&mut indices, base, &vertices, &attributes, Some(&self.locks), &target);
        indices.truncate(length);

        // Going on from a much smaller mesh keeps the total time close to that of one step.
        if 2 * length < base.len() && base.len() > LARGE_MESH_INDICES {
            self.base_indices = indices.clone();
            // The errors are roots of mean squares, and independent.
            self.base_error = self.base_error.hypot(added_error);
        }
        indices
    }
}

/// The attributes of every vertex of a surface whose bounds have this `center` and `size`.
fn vertex_attributes(
    surface: &RestSurface,
    joint_positions: &[Vec3],
    center: Vec3,
    size: f32,
) -> Vec<VertexAttributes> {
    let mut attributes = Vec::new();
    for batch in surface.merged.batches {
        let mesh = &batch.mesh;
        for (vertex, longest_offset) in longest_morph_offsets(mesh).into_iter().enumerate() {
            let mut morph_distance = 0.0;
            if longest_offset > 0.0 {
                let skin = mesh.influences.blend(vertex, surface.palette);
                morph_distance = longest_offset * stretch(&skin) / size;
            }

            attributes.push(VertexAttributes {
                mean_joint: mean_joint(mesh.influences.of(vertex), joint_positions, center) / size,
                morph_distance,
                normal: mesh.normals.get(vertex).copied().unwrap_or_default(),
                color: mesh.colors.get(vertex).copied().unwrap_or_default().truncate(),
            });
        }
    }
    attributes
}

fn mean_joint(influences: &[Influence], joint_positions: &[Vec3], center: Vec3) -> Vec3 {
    influences
        .iter()
        .map(|&Influence { bone, weight }| (joint_positions[bone as usize] - center) * weight)
        .sum()
}

/// For each vertex, the length of its longest position offset in any blend shape.
fn longest_morph_offsets(mesh: &Mesh) -> Vec<f32> {
    let mut lengths = vec![0f32; mesh.positions.len()];
    for target in &mesh.morphs {
        for (&vertex, offset) in target.vertices.iter().zip(&target.positions) {
            let longest = &mut lengths[vertex as usize];
            *longest = longest.max(offset.length());
        }
    }
    lengths
}

/// Vertices at one position lie on a seam if they differ in this.
#[derive(PartialEq)]
struct SeamKey<'a> {
    section: u32,
    uvs: [Option<&'a Vec2>; 2],
}

/// Protects the borders of UV islands and sections, or a triangle would span two. Hard edges may collapse.
fn seam_locks(surface: &RestSurface) -> Vec<u8> {
    let mut keys = Vec::new();
    for (batch, vertices) in surface.merged.batch_ranges() {
        for (vertex, merged_vertex) in vertices.clone().enumerate() {
            keys.push(SeamKey {
                section: surface.vertex_sections[merged_vertex as usize],
                uvs: batch.mesh.uvs.each_ref().map(|uvs| uvs.get(vertex)),
            });
        }
    }

    let mut locks = vec![0; keys.len()];
    for (vertex, first) in first_at_position(&surface.mesh().positions).into_iter().enumerate() {
        if keys[vertex] != keys[first as usize] {
            locks[vertex] = SIMPLIFY_VERTEX_PROTECT;
        }
    }
    locks
}
