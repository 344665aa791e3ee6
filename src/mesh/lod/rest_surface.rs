//! A model's surface in the rest pose. Simplifying it in one piece opens no crack between materials.

use super::level::{Level, MovedVertex};
use crate::handle::JointId;
use crate::mesh::batch::{Batch, Section};
use crate::mesh::merged_batches::MergedBatches;
use crate::mesh::mesh::{Mesh, Topology, as_triangles};
use crate::mesh::vertex_cache::cache_order;
use crate::mesh::weld::{first_equal, vector_key};
use foldhash::HashMap;
use glam::{Affine3A, Vec3};
use std::collections::BTreeSet;
use std::sync::Arc;

pub(crate) struct RestSurface<'a> {
    pub(super) merged: MergedBatches<'a>,
    pub(super) palette: &'a [Affine3A],
    /// Each vertex's section, counting through the batches.
    pub(super) vertex_sections: Vec<u32>,
}

impl<'a> RestSurface<'a> {
    /// `palette` is the rest pose, and `joints` has the joint of each of its bones.
    pub fn new(batches: &'a [Arc<Batch>], palette: &'a [Affine3A], joints: &[JointId]) -> Self {
        let mut merged = MergedBatches::new(batches, |section| can_simplify(section, palette));
        merged.mesh.positions = skinned_positions(batches, palette, joints);

        let mut vertex_sections = Vec::new();
        for (section, number) in batches.iter().flat_map(|batch| &batch.sections).zip(0..) {
            vertex_sections.extend(std::iter::repeat_n(number, section.vertices.len()));
        }
        Self { merged, palette, vertex_sections }
    }

    /// Every batch's positions in model space, its normals as stored, and the triangles that may be
    /// simplified.
    pub fn mesh(&self) -> &Mesh {
        &self.merged.mesh
    }

    /// Splits simplified `indices`, and the model-space `offsets` of their vertices, into a level for each
    /// batch.
    pub fn split(&self, indices: &[u32], offsets: &HashMap<u32, Vec3>) -> Vec<Level> {
        let by_section = self.group_by_section(indices);

        let mut levels = Vec::new();
        let mut first_section = 0;
        for (batch, vertices) in self.merged.batch_ranges() {
            let mut level = self.batch_level(batch, vertices.start, &by_section[first_section..]);
            if !offsets.is_empty() && batch.topology() == Topology::Triangles {
                level.moved_vertices = self.moved_vertices(batch, vertices.start, &level.indices, offsets);
            }
            levels.push(level);
            first_section += batch.sections.len();
        }
        levels
    }

    /// The triangles of each section. Any that spans two sections is dropped.
    fn group_by_section(&self, indices: &[u32]) -> Vec<Vec<u32>> {
        let section_count = self.merged.batches.iter().map(|batch| batch.sections.len()).sum();
        let mut by_section = vec![Vec::new(); section_count];
        for triangle in as_triangles(indices) {
            let [a, b, c] = triangle.map(|vertex| self.vertex_sections[vertex as usize]);
            if a == b && b == c {
                by_section[a as usize].extend(triangle);
            }
        }
        by_section
    }

    /// A level from the `simplified` triangles of each section of a batch that begins at `first_vertex`.
    /// Sections that cannot be simplified keep their full detail.
    fn batch_level(&self, batch: &Batch, first_vertex: u32, simplified: &[Vec<u32>]) -> Level {
        let mut indices = Vec::new();
        let mut section_starts = vec![0];
        for ((section, full_detail), simplified) in batch.section_indices().zip(simplified) {
            if batch.topology() == Topology::Triangles && can_simplify(section, self.palette) {
                indices.extend(order_section(simplified, first_vertex, section));
            } else {
                indices.extend(full_detail);
            }
            section_starts.push(indices.len());
        }
        Level { indices, section_starts, moved_vertices: Vec::new() }
    }

    /// Every vertex that a batch's `indices` use, with its offset taken back to the mesh's own space.
    fn moved_vertices(
        &self,
        batch: &Batch,
        first_vertex: u32,
        indices: &[u32],
        offsets: &HashMap<u32, Vec3>,
    ) -> Vec<MovedVertex> {
        let mesh_space_offset = |vertex: u32| {
            let Some(&in_model_space) = offsets.get(&(first_vertex + vertex)) else { return Vec3::ZERO };
            let skin = batch.mesh.influences.blend(vertex as usize, self.palette);
            let offset = skin.matrix3.inverse() * in_model_space;
            if offset.is_finite() { offset } else { Vec3::ZERO }
        };

        let used = BTreeSet::from_iter(indices.iter().copied());
        used.into_iter().map(|vertex| MovedVertex { vertex, offset: mesh_space_offset(vertex) }).collect()
    }
}

fn can_simplify(section: &Section, palette: &[Affine3A]) -> bool {
    // What is scaled to nothing at rest may grow in a clip.
    let has_size = section.main_bone_matrix(palette).matrix3.inverse().is_finite();
    has_size && !section.has_high_valence
}

/// Every batch's positions in turn, skinned by `palette`.
fn skinned_positions(batches: &[Arc<Batch>], palette: &[Affine3A], joints: &[JointId]) -> Vec<Vec3> {
    let mut positions = Vec::new();
    let mut keys = Vec::new();
    for batch in batches {
        let influences = &batch.mesh.influences;
        for (vertex, &position) in batch.positions().iter().enumerate() {
            positions.push(influences.blend(vertex, palette).transform_point3(position));

            let heaviest_joint = influences.main_bone(vertex).map(|bone| joints[bone]);
            keys.push((vector_key(position), heaviest_joint));
        }
    }

    // Weights are rounded batch by batch, which must not separate the two copies of a border vertex.
    for (vertex, first) in first_equal(keys.into_iter()).into_iter().enumerate() {
        positions[vertex] = positions[first as usize];
    }
    positions
}

/// Orders a section's triangles for the vertex cache, if they may be. `indices` count through the surface, and the result
/// through the section's batch, which begins at `first_vertex`.
fn order_section(indices: &[u32], first_vertex: u32, section: &Section) -> impl Iterator<Item = u32> {
    let section_start = section.vertices.start as u32;
    let local: Vec<u32> = indices.iter().map(|index| index - first_vertex - section_start).collect();

    let ordered = if section.keeps_order { local } else { cache_order(&local, section.vertices.len()) };
    ordered.into_iter().map(move |index| section_start + index)
}
