//! Changes to source vertices, carried over to the batches with no welding or ordering done again.

use crate::error::{Result, ensure};
use crate::handle::{Key, MorphId, PartId};
use crate::mesh::{Lists, Mesh, MorphTarget, Neighbours};
use crate::model::asset::Asset;
use crate::model::prepared::Model;
use foldhash::{HashMap, HashSet};
use glam::Vec3;
use std::sync::Arc;

/// Offsets of source vertices.
pub(crate) type Offsets = Vec<(PartId, u32, Vec3)>;

impl Model {
    /// The positions of a part's vertices, in the order in which they were given.
    pub fn source_positions(&self, part: impl Key<PartId>) -> Result<&[Vec3]> {
        Ok(&self.asset().parts[self.parts().find(part)?.index()].positions)
    }

    /// This model with some of a part's source vertices at new positions, and the normals around them
    /// turned to match. Indices, weights and blend shapes stay; only batches that change are uploaded again.
    pub fn with_moved_vertices(&self, part: impl Key<PartId>, moves: &[(u32, Vec3)]) -> Result<Self> {
        let (part, mut asset) = (self.parts().find(part)?, self.asset().clone());
        let source = Arc::make_mut(&mut asset.parts[part.index()]);
        let (mut offsets, mut seen) = (Offsets::new(), HashSet::default());
        for &(vertex, to) in moves.iter().rev() {
            ensure!(
                (vertex as usize) < source.positions.len(),
                "there is no vertex {vertex}: the part has {}",
                source.positions.len()
            );
            ensure!(to.is_finite(), "the new position of vertex {vertex} is not finite");
            if seen.insert(source.twins[vertex as usize]) {
                offsets.push((
                    part,
                    vertex,
                    to - std::mem::replace(&mut source.positions[vertex as usize], to),
                ));
            }
        }
        let targets = self.targets([(MorphId(0), offsets)]);
        asset.allow_for(&targets, false);
        for (batch, target) in targets {
            let mesh = Arc::make_mut(&mut asset.batches[batch]).edit();
            for (entry, &vertex) in target.vertices.iter().enumerate() {
                let [position, turn, _] = target.offsets(entry);
                mesh.positions[vertex as usize] += position;
                mesh.normals.get_mut(vertex as usize).into_iter().for_each(|normal| *normal += turn);
            }
        }
        Ok(Self::new(asset))
    }

    /// This model with one more blend shape, which at weight 1 gives the shape of `other`. Both must have
    /// the same vertex order, as a sculpt and its base do.
    pub fn with_morph_from(&self, name: &str, other: &Self) -> Result<Self> {
        let ((count, _), (other_count, shape)) = (self.file_positions(), other.file_positions());
        ensure!(count == other_count, "shape {name:?} has {other_count} vertices, and the model {count}");
        let (mut offsets, mut first) = (Offsets::new(), 0);
        for ((part, _), base) in self.parts().iter().zip(&self.asset().parts) {
            for (vertex, &at) in
                (0u32..).zip(&base.positions).filter(|&(vertex, _)| base.twins[vertex as usize] == vertex)
            {
                let moved = shape.get(base.file_numbers.get(vertex as usize).unwrap_or(&(first + vertex)));
                offsets.extend(moved.filter(|&&to| to != at).map(|to| (part, vertex, to - at)));
            }
            first += base.positions.len() as u32;
        }
        let mut asset = self.asset().clone();
        let morph = asset.skeleton.add_morph(name, 0.0);
        self.add_targets(&mut asset, [(morph, offsets)]);
        Ok(Self::new(asset))
    }

    /// How many source vertices there are, and where each is: by its number in an OBJ file, or else
    /// counting through the parts.
    fn file_positions(&self) -> (u32, HashMap<u32, Vec3>) {
        let (mut positions, mut first) = (HashMap::default(), 0);
        for part in &self.asset().parts {
            positions
                .extend(part.file_numbers.iter().copied().chain(first..).zip(part.positions.iter().copied()));
            first += part.positions.len() as u32;
        }
        (positions.keys().max().map_or(0, |last| last + 1), positions)
    }

    /// Adds blend shapes to `asset`, a copy of this model's.
    pub(crate) fn add_targets(
        &self,
        asset: &mut Asset,
        shapes: impl IntoIterator<Item = (MorphId, Offsets)>,
    ) {
        let targets = self.targets(shapes);
        asset.allow_for(&targets, true);
        for (batch, target) in targets {
            Arc::make_mut(&mut asset.batches[batch]).mesh.morphs.push(target);
        }
    }

    /// Each shape as a target for every batch that it touches, with normals that follow.
    fn targets(&self, shapes: impl IntoIterator<Item = (MorphId, Offsets)>) -> Vec<(usize, MorphTarget)> {
        let (asset, firsts) = (self.asset(), &self.0.first_vertices);
        let mut first_sources = vec![0];
        asset.parts.iter().for_each(|part| {
            first_sources.push(first_sources[first_sources.len() - 1] + part.twins.len() as u32)
        });
        // All batches as one surface, so that normals stay smooth across materials.
        let (mut whole, mut sources) = (Mesh::default(), Vec::new());
        for (batch, &first) in self.batches().zip(firsts) {
            whole.positions.extend(batch.positions());
            whole.normals.extend(&batch.mesh.normals);
            whole.normals.resize(whole.positions.len(), Vec3::ZERO);
            whole
                .indices
                .extend(batch.mesh.triangles().as_flattened().iter().map(|index| index + first as u32));
            let numbered = (0..batch.positions().len()).filter_map(|vertex| batch.source_vertex(vertex));
            sources.extend(numbered.map(|(part, vertex)| first_sources[part.index()] + vertex));
        }
        let copies =
            Lists::group(first_sources[asset.parts.len()] as usize, sources.iter().copied().zip(0u32..));
        let (neighbours, mut targets) = (Neighbours::new(&whole), Vec::<(usize, MorphTarget)>::new());
        for (morph, offsets) in shapes {
            let spread = offsets.iter().flat_map(|&(part, vertex, offset)| {
                let source = first_sources[part.index()] + asset.parts[part.index()].twins[vertex as usize];
                copies.get(source as usize).iter().map(move |&copy| (copy, offset))
            });
            let all = neighbours.with_normals(&MorphTarget::new(morph, spread));
            for (batch, range) in firsts.windows(2).enumerate() {
                let [start, end] = [range[0], range[1]]
                    .map(|first| all.vertices.partition_point(|&vertex| (vertex as usize) < first));
                let mut target = MorphTarget::new(
                    morph,
                    (start..end).map(|entry| (all.vertices[entry] - range[0] as u32, all.positions[entry])),
                );
                target.normals.extend(
                    all.normals[start..end].iter().filter(|_| !asset.batches[batch].mesh.normals.is_empty()),
                );
                targets.extend((start < end).then_some((batch, target)));
            }
        }
        targets
    }
}
