//! Cuts smaller meshes out of one, each at a cost that follows its own size.

use crate::mesh::indexed::gather;
use crate::mesh::lists::Lists;
use crate::mesh::{Mesh, Topology, morph};

pub(crate) struct Selector<'a> {
    mesh: &'a Mesh,
    moves: Lists<(u32, u32)>,
    /// `u32::MAX` between calls.
    renumbered: Vec<u32>,
}

impl<'a> Selector<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
        let count = mesh.positions.len();
        Self { mesh, moves: morph::by_vertex(&mesh.morphs, count), renumbered: vec![u32::MAX; count] }
    }

    /// The mesh that `indices` draw, with its vertices in the order of first use; and which those were.
    pub fn select(&mut self, mut indices: Vec<u32>, topology: Topology) -> (Mesh, Vec<u32>) {
        let mut used = Vec::new();
        for index in &mut indices {
            let new = &mut self.renumbered[*index as usize];
            if *new == u32::MAX {
                *new = used.len() as u32;
                used.push(*index);
            }
            *index = *new;
        }
        used.iter().for_each(|&vertex| self.renumbered[vertex as usize] = u32::MAX);
        (Mesh { indices, topology, ..self.gather(&used) }, used)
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
            morphs: morph::gather(&mesh.morphs, &self.moves, vertices),
            indices: Vec::new(),
            topology: mesh.topology,
        }
    }

    /// Roughly the memory that a selection takes and gives rise to, with the boxes of its blend shapes.
    pub fn bytes(&self, indices: &[u32]) -> usize {
        const PIECE: usize = 1200;
        const TARGET: usize = 160;
        let corner = |&vertex: &u32| {
            let (moves, influences) =
                (self.moves.get(vertex as usize).len(), self.mesh.influences.of(vertex as usize).len());
            16 + 4 * influences + moves * (4 + 8 * influences.saturating_sub(8))
        };
        PIECE + TARGET * self.mesh.morphs.len() + indices.iter().map(corner).sum::<usize>()
    }
}
