//! Finds the rigid meshes that a model repeats, such as the trees of a forest, so that each is simplified once.

use super::level::{Level, MovedVertex};
use crate::bounds::stretch;
use crate::mesh::batch::{Batch, Section};
use crate::mesh::mesh::Topology;
use foldhash::HashMap;
use glam::Affine3A;
use std::sync::Arc;

/// Fewer copies, such as eyes and wheels, are simplified where they are, together with what they touch.
const FEWEST_COPIES: usize = 8;

/// A model's batches with one section for each mesh that is repeated.
pub(crate) struct DistinctSections {
    /// For each of the model's batches, its sections that stand for themselves.
    pub batches: Vec<Arc<Batch>>,
    /// For each section of each of the model's batches, the one in `batches` that stands for it.
    stand_ins: Vec<Vec<SectionPlace>>,
    /// The most by which any copy magnifies the errors of its stand-in.
    pub magnification: f32,
}

#[derive(Clone, Copy, PartialEq)]
struct SectionPlace {
    batch: usize,
    section: usize,
}

/// One copy of a mesh, with its place at rest.
#[derive(Clone, Copy)]
struct Placed {
    place: SectionPlace,
    matrix: Affine3A,
}

/// Rigid sections with equal keys are copies of one mesh.
#[derive(PartialEq, Eq, Hash)]
struct ShapeKey<'a> {
    material: usize,
    position_bits: &'a [u32],
    /// Counted from the section's first vertex.
    indices: Vec<u32>,
}

impl DistinctSections {
    /// `palette` is the rest pose.
    pub fn find(batches: &[Arc<Batch>], palette: &[Affine3A]) -> Self {
        let own_places = |(batch, of): (usize, &Arc<Batch>)| {
            (0..of.sections.len()).map(|section| SectionPlace { batch, section }).collect()
        };
        let mut stand_ins: Vec<Vec<SectionPlace>> = batches.iter().enumerate().map(own_places).collect();

        let mut magnification = 1f32;
        for copies in repeated_meshes(batches, palette) {
            let volume = |copy: &&Placed| copy.matrix.matrix3.determinant().abs();
            let Some(largest) = copies.iter().max_by(|a, b| volume(a).total_cmp(&volume(b))) else {
                continue;
            };
            let from_largest = largest.matrix.inverse();
            if !from_largest.is_finite() {
                continue;
            }
            for copy in &copies {
                stand_ins[copy.place.batch][copy.place.section] = largest.place;
                magnification = magnification.max(stretch(&(copy.matrix * from_largest)));
            }
        }

        // Leaving the copies out renumbers the sections that remain.
        let mut kept_sections = Vec::new();
        for (batch, places) in stand_ins.iter().enumerate() {
            let is_kept = |&section: &usize| places[section] == SectionPlace { batch, section };
            kept_sections.push((0..places.len()).filter(is_kept).collect::<Vec<usize>>());
        }
        for place in stand_ins.iter_mut().flatten() {
            place.section = kept_sections[place.batch].partition_point(|&kept| kept < place.section);
        }

        let without_copies = |(batch, kept): (&Arc<Batch>, Vec<usize>)| {
            if kept.len() == batch.sections.len() {
                batch.clone()
            } else {
                Arc::new(batch.with_sections(&kept))
            }
        };
        Self {
            batches: batches.iter().zip(kept_sections).map(without_copies).collect(),
            stand_ins,
            magnification,
        }
    }

    /// Turns a level for each of `self.batches` into one for each of the model's `batches`.
    pub fn spread(&self, batches: &[Arc<Batch>], levels: Vec<Level>) -> Vec<Level> {
        let spread_over = |(batch, stand_ins): (&Arc<Batch>, &Vec<SectionPlace>)| {
            let mut level =
                Level { indices: Vec::new(), section_starts: vec![0], moved_vertices: Vec::new() };
            for (section, &stand_in) in batch.sections.iter().zip(stand_ins) {
                self.append_section(&levels[stand_in.batch], stand_in, section, &mut level);
            }

            level
        };
        batches.iter().zip(&self.stand_ins).map(spread_over).collect()
    }

    /// Gives `section` in `level` what its stand-in has in `source`.
    fn append_section(&self, source: &Level, stand_in: SectionPlace, section: &Section, level: &mut Level) {
        let source_vertices = &self.batches[stand_in.batch].sections[stand_in.section].vertices;
        let renumber = |vertex: u32| vertex - source_vertices.start as u32 + section.vertices.start as u32;

        let indices = source.section_starts[stand_in.section]..source.section_starts[stand_in.section + 1];
        level.indices.extend(source.indices[indices].iter().copied().map(renumber));
        level.section_starts.push(level.indices.len());

        let moved =
            source.find_moved(source_vertices.start as u32)..source.find_moved(source_vertices.end as u32);
        for &MovedVertex { vertex, offset } in &source.moved_vertices[moved] {
            level.moved_vertices.push(MovedVertex { vertex: renumber(vertex), offset });
        }
    }
}

/// The copies of each mesh that has enough of them.
fn repeated_meshes(batches: &[Arc<Batch>], palette: &[Affine3A]) -> impl Iterator<Item = Vec<Placed>> {
    let mut by_shape = HashMap::<ShapeKey, Vec<Placed>>::default();
    for (batch_index, batch) in batches.iter().enumerate() {
        let is_rigid = batch.mesh.influences.max_per_vertex() == 1 && batch.mesh.morphs.is_empty();
        if !is_rigid || batch.topology() != Topology::Triangles {
            continue;
        }

        for (section_index, (section, indices)) in batch.section_indices().enumerate() {
            let mut bones = section.vertices.clone().map(|vertex| batch.mesh.influences.of(vertex)[0].bone);
            if !bones.all(|bone| Some(bone) == section.main_bone) {
                continue;
            }
            let key = ShapeKey {
                material: section.material.index(),
                position_bits: bytemuck::cast_slice(&batch.positions()[section.vertices.clone()]),
                indices: indices.iter().map(|index| index - section.vertices.start as u32).collect(),
            };
            let place = SectionPlace { batch: batch_index, section: section_index };
            by_shape
                .entry(key)
                .or_default()
                .push(Placed { place, matrix: section.main_bone_matrix(palette) });
        }
    }
    by_shape.into_values().filter(|copies| copies.len() >= FEWEST_COPIES)
}
