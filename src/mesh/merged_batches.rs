//! All of a model's batches as one surface, for work that must not stop at the border of a material.

use super::batch::{Batch, Section};
use super::mesh::{Mesh, Topology};
use super::morph_target::MorphTarget;
use glam::Vec3;
use std::ops::Range;
use std::sync::Arc;

pub(crate) struct MergedBatches<'a> {
    pub(super) batches: &'a [Arc<Batch>],
    /// Every batch's positions and normals in turn, and the chosen triangles. Absent normals are zero.
    pub mesh: Mesh,
    /// Each batch's vertices in `mesh`.
    vertex_ranges: Vec<Range<u32>>,
}

/// A morph target over the vertices of one batch.
pub(crate) struct BatchTarget {
    pub batch: usize,
    pub target: MorphTarget,
}

impl<'a> MergedBatches<'a> {
    /// Merges all vertices, and the triangles of the sections that `includes` accepts.
    pub fn new(batches: &'a [Arc<Batch>], includes: impl Fn(&Section) -> bool) -> Self {
        let mut mesh = Mesh::default();
        let mut vertex_ranges = Vec::new();
        for batch in batches {
            let first_vertex = mesh.positions.len() as u32;
            mesh.positions.extend(batch.positions());
            mesh.normals.extend(&batch.mesh.normals);
            mesh.normals.resize(mesh.positions.len(), Vec3::ZERO);
            vertex_ranges.push(first_vertex..mesh.positions.len() as u32);

            for (section, indices) in batch.section_indices() {
                if batch.topology() == Topology::Triangles && includes(section) {
                    mesh.indices.extend(indices.iter().map(|index| first_vertex + index));
                }
            }
        }
        Self { batches, mesh, vertex_ranges }
    }

    /// Each batch, with its vertices in the merged mesh.
    pub(super) fn batch_ranges(&self) -> impl Iterator<Item = (&Batch, &Range<u32>)> {
        self.batches.iter().map(Arc::as_ref).zip(&self.vertex_ranges)
    }

    /// Splits a target over the merged mesh into one for each batch that it touches. It must list its
    /// vertices in order, with position and normal offsets.
    pub fn split_target(&self, merged: &MorphTarget) -> Vec<BatchTarget> {
        let mut targets = Vec::new();
        for (index, (batch, vertices)) in self.batch_ranges().enumerate() {
            let start = merged.vertices.partition_point(|&vertex| vertex < vertices.start);
            let end = merged.vertices.partition_point(|&vertex| vertex < vertices.end);
            if start == end {
                continue;
            }

            let moved = merged.vertices[start..end].iter().map(|vertex| vertex - vertices.start);
            let offsets = merged.positions[start..end].iter().copied();
            let mut target = merged.sibling(moved.zip(offsets));
            if !batch.mesh.normals.is_empty() {
                target.normals = merged.normals[start..end].to_vec();
            }
            targets.push(BatchTarget { batch: index, target });
        }
        targets
    }
}
