//! Cuts smaller meshes out of one, each at a cost that follows its own size.

use super::lists::Lists;
use super::mesh::{Mesh, Topology, gather};
use super::morph_target::{MorphEntry, entries_by_vertex, gather_targets};

/// Marks a vertex that the current selection has not used.
const UNUSED: u32 = u32::MAX;

/// A mesh that was cut out of a larger one.
pub(crate) struct Selection {
    pub mesh: Mesh,
    /// The index that each vertex had in the larger mesh.
    pub used_vertices: Vec<u32>,
}

pub(crate) struct Selector<'a> {
    mesh: &'a Mesh,
    /// For each vertex, the morph offsets that move it.
    morph_entries: Lists<MorphEntry>,
    /// Each vertex's index in the current selection. All are [`UNUSED`] between calls.
    remap: Vec<u32>,
}

impl<'a> Selector<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
        let vertex_count = mesh.positions.len();
        let morph_entries = entries_by_vertex(&mesh.morphs, vertex_count);
        Self { mesh, morph_entries, remap: vec![UNUSED; vertex_count] }
    }

    /// The mesh that `indices` draw, with its vertices in the order of first use.
    pub fn select(&mut self, mut indices: Vec<u32>, topology: Topology) -> Selection {
        let mut used = Vec::new();
        for index in &mut indices {
            let new_index = &mut self.remap[*index as usize];
            if *new_index == UNUSED {
                *new_index = used.len() as u32;
                used.push(*index);
            }
            *index = *new_index;
        }

        for &vertex in &used {
            self.remap[vertex as usize] = UNUSED;
        }

        let mesh = Mesh { indices, topology, ..self.gather(&used) };
        Selection { mesh, used_vertices: used }
    }

    /// The listed vertices in that order, with no indices. Blend shapes keep only what they move.
    pub fn gather(&self, vertices: &[u32]) -> Mesh {
        let mesh = self.mesh;
        Mesh {
            positions: gather(&mesh.positions, vertices),
            normals: gather(&mesh.normals, vertices),
            tangents: gather(&mesh.tangents, vertices),
            uvs: mesh.uvs.each_ref().map(|values| gather(values, vertices)),
            colors: gather(&mesh.colors, vertices),
            attributes: mesh.attributes.each_ref().map(|values| gather(values, vertices)),
            influences: mesh.influences.gather(vertices),
            morphs: gather_targets(&mesh.morphs, &self.morph_entries, vertices),
            indices: Vec::new(),
            topology: mesh.topology,
        }
    }
}

/// The vertices that `indices` use, in order, and the same indices into that list.
pub(crate) fn compact(indices: &[u32]) -> (Vec<u32>, Vec<u32>) {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    let indices = indices.iter().map(|index| used.partition_point(|other| other < index) as u32).collect();
    (used, indices)
}
