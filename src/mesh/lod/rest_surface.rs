//! All of a model's batches as one surface at rest. Simplifying that opens no crack between materials.

use crate::JointId;
use crate::mesh::process::weld::{bits, cache_order, first_equal};
use crate::mesh::{Batch, Level, Mesh, Section, Topology};
use foldhash::HashMap;
use glam::{Affine3A, Vec3};
use std::ops::Range;
use std::sync::Arc;

pub(crate) struct Whole<'a> {
    pub(crate) batches: &'a [Arc<Batch>],
    pub(crate) palette: &'a [Affine3A],
    /// Every batch's vertices in model space, and the triangles that may be simplified.
    pub mesh: Mesh,
    /// Each vertex's section, counting through the batches.
    pub(crate) sections: Vec<u32>,
    /// For each section, whether `mesh` has its triangles.
    is_included: Vec<bool>,
}

impl<'a> Whole<'a> {
    /// `palette` is the rest pose, and `joints` has each of its bones' joint.
    pub fn new(batches: &'a [Arc<Batch>], palette: &'a [Affine3A], joints: &[JointId]) -> Self {
        let (mesh, sections, is_included) = Default::default();
        let (mut whole, mut keys) = (Self { batches, palette, mesh, sections, is_included }, Vec::new());
        for batch in batches {
            let first = whole.mesh.positions.len() as u32;
            for (vertex, &position) in batch.positions().iter().enumerate() {
                let heaviest = batch.mesh.influences.of(vertex).first().map(|pair| joints[pair.0 as usize]);
                keys.push((position.to_array().map(bits), heaviest));
                whole
                    .mesh
                    .positions
                    .push(batch.mesh.influences.blend(vertex, palette).transform_point3(position));
            }
            for (section, indices) in batch.section_indices() {
                // What is scaled to nothing at rest may grow in a clip.
                let is_sound = section.is_regular && section.placement(palette).matrix3.inverse().is_finite();
                let is_included = is_sound && batch.topology() == Topology::Triangles;
                if is_included {
                    whole.mesh.indices.extend(indices.iter().map(|index| first + index));
                }
                whole.sections.resize(first as usize + section.vertices.end, whole.is_included.len() as u32);
                whole.is_included.push(is_included);
            }
        }
        // Weights are rounded batch by batch, which must not part the two copies of a border vertex.
        for (vertex, twin) in first_equal(keys.into_iter()).into_iter().enumerate() {
            whole.mesh.positions[vertex] = whole.mesh.positions[twin as usize];
        }
        whole
    }

    /// Deals simplified `indices`, and the model-space `offsets` of their vertices, back to the batches.
    pub fn split(&self, indices: &[u32], offsets: &HashMap<u32, Vec3>) -> Vec<Level> {
        let mut by_section = vec![Vec::new(); self.is_included.len()];
        for triangle in indices.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|vertex| self.sections[vertex as usize]);
            if a == b && b == c {
                by_section[a as usize].extend(triangle);
            }
        }
        let mut simplified =
            by_section.into_iter().zip(&self.is_included).map(|(list, is)| is.then_some(list));
        let mut first = 0;
        let level = |batch: &Arc<Batch>| {
            let mut level = Level { indices: Vec::new(), starts: vec![0], offsets: Vec::new() };
            for (Section { vertices, .. }, full_detail) in batch.section_indices() {
                match simplified.next().flatten() {
                    Some(indices) => level.indices.extend(reordered(&indices, first, vertices)),
                    None => level.indices.extend(full_detail),
                }
                level.starts.push(level.indices.len());
            }
            if !offsets.is_empty() && batch.topology() == Topology::Triangles {
                level.set_offsets(|vertex| {
                    let to_mesh =
                        batch.mesh.influences.blend(vertex as usize, self.palette).matrix3.inverse();
                    let offset = offsets.get(&(first + vertex)).map(|&offset| to_mesh * offset);
                    offset.filter(|offset| offset.is_finite()).unwrap_or_default()
                });
            }
            first += batch.positions().len() as u32;
            level
        };
        self.batches.iter().map(level).collect()
    }
}

/// A section's triangles in cache order, counting from its batch's `first` vertex.
fn reordered(indices: &[u32], first: u32, vertices: &Range<usize>) -> impl Iterator<Item = u32> {
    let start = vertices.start as u32;
    let local = Vec::from_iter(indices.iter().map(|index| index - first - start));
    cache_order(&local, vertices.len()).into_iter().map(move |index| index + start)
}
