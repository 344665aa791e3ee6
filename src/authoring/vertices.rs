//! Copies of a model whose vertices lie or are skinned otherwise, with no welding or ordering done again.

use crate::error::{Result, ensure};
use crate::handle::{Key, MorphId, PartId};
use crate::mesh::{Adjacency, BatchTarget, Lists, MergedBatches, Mesh, MorphTarget, SkinForm};
use crate::model::{Asset, Model, Part};
use foldhash::HashMap;
use glam::Vec3;
use std::collections::hash_map::Entry;
use std::sync::Arc;

/// How far one source vertex moves.
pub(crate) struct VertexOffset {
    pub part: PartId,
    /// Its number among the vertices given for `part`.
    pub vertex: u32,
    pub offset: Vec3,
}

impl Model {
    /// This model with some of a part's source vertices at new positions, and the normals around them
    /// turned to match. Indices, weights and blend shapes stay; only batches that change are uploaded again.
    pub fn with_moved_vertices(&self, part: impl Key<PartId>, moves: &[(u32, Vec3)]) -> Result<Self> {
        let part = self.parts().find(part)?;
        let mut asset = self.asset().clone();
        let offsets = move_source_vertices(&mut asset, part, moves)?;

        // The targets are applied here and not kept, so they need no weight.
        let targets = self.batch_targets([(MorphTarget::new(MorphId(0), []), offsets)]);

        for BatchTarget { batch, target } in targets {
            let mesh = Arc::make_mut(&mut asset.batches[batch]).edit();
            apply_target(mesh, &target);
        }
        Ok(Self::new(asset))
    }

    /// This model with one more blend shape, which at weight 1 gives the shape of `other`. Both must have
    /// the same vertex order, as a sculpt and its base do.
    pub fn with_morph_from(&self, name: &str, other: &Self) -> Result<Self> {
        self.with_morphs_from(&[(name, other.clone())])
    }

    /// [`Self::with_morph_from`] for several named shapes at once.
    pub(crate) fn with_morphs_from(&self, others: &[(&str, Self)]) -> Result<Self> {
        let count = file_vertex_count(&self.positions_by_file_number());
        let mut asset = self.asset().clone();
        let mut shapes = Vec::new();
        for (name, other) in others {
            let shape = other.positions_by_file_number();
            let other_count = file_vertex_count(&shape);
            ensure!(count == other_count, "shape {name:?} has {other_count} vertices, and the model {count}");
            shapes.push((asset.skeleton.add_morph(name, 0.0), self.offsets_to(&shape)));
        }

        self.add_targets(&mut asset, shapes);
        Ok(Self::new(asset))
    }

    /// Adds blend shapes to `asset`, a copy of this model's.
    pub(crate) fn add_targets(
        &self,
        asset: &mut Asset,
        shapes: impl IntoIterator<Item = (MorphId, Vec<VertexOffset>)>,
    ) {
        let empty_target = |morph| MorphTarget {
            channel: asset.skeleton.channels.of_shape(morph),
            ..MorphTarget::new(morph, [])
        };
        let targets =
            self.batch_targets(shapes.into_iter().map(|(morph, offsets)| (empty_target(morph), offsets)));

        for BatchTarget { batch, target } in targets {
            Arc::make_mut(&mut asset.batches[batch]).mesh.morphs.push(target);
        }
    }

    /// The position of each source vertex, by its [`file_number`].
    fn positions_by_file_number(&self) -> HashMap<u32, Vec3> {
        let mut positions = HashMap::default();
        let mut first_vertex = 0;
        for part in &self.asset().parts {
            for (&position, vertex) in part.positions.iter().zip(0..) {
                positions.insert(file_number(part, first_vertex, vertex), position);
            }
            first_vertex += part.positions.len() as u32;
        }
        positions
    }

    /// The offsets that take the source vertices to `shape`, which has positions by [`file_number`].
    fn offsets_to(&self, shape: &HashMap<u32, Vec3>) -> Vec<VertexOffset> {
        let mut offsets = Vec::new();
        let mut first_vertex = 0;
        for ((id, _), part) in self.parts().iter().zip(&self.asset().parts) {
            for (&from, vertex) in part.positions.iter().zip(0..) {
                let is_welded_away = part.weld_map[vertex as usize] != vertex;
                if is_welded_away {
                    continue;
                }

                let Some(&to) = shape.get(&file_number(part, first_vertex, vertex)) else { continue };
                if to != from {
                    offsets.push(VertexOffset { part: id, vertex, offset: to - from });
                }
            }
            first_vertex += part.positions.len() as u32;
        }
        offsets
    }

    /// Fills each empty target with its offsets and with normals that follow, and splits it among the batches.
    fn batch_targets(
        &self,
        shapes: impl IntoIterator<Item = (MorphTarget, Vec<VertexOffset>)>,
    ) -> Vec<BatchTarget> {
        // Working on one surface keeps the normals smooth across materials.
        let merged = MergedBatches::new(&self.asset().batches, |_| true);
        let adjacency = Adjacency::new(&merged.mesh);
        let copies = VertexCopies::new(self.asset());

        let mut targets = Vec::new();
        for (mut target, offsets) in shapes {
            for VertexOffset { part, vertex, offset } in offsets {
                for &copy in copies.of(part, vertex) {
                    target.vertices.push(copy);
                    target.positions.push(offset);
                }
            }

            let target = adjacency.with_normals(&target);
            targets.extend(merged.split_target(&target));
        }
        targets
    }

    /// This model with every skinned vertex mixing `share` of dual-quaternion skinning with linear, in place of what its
    /// file chose. At 1, twisted and bent limbs keep their volume; 0 is linear skinning, which is faster.
    pub fn with_dual_quaternion_skinning(&self, share: f32) -> Result<Self> {
        ensure!(
            (0.0..=1.0).contains(&share),
            "the share of dual-quaternion skinning is {share}, and must be 0 to 1"
        );
        let mut asset = self.asset().clone();
        for batch in asset.batches.iter_mut().filter(|batch| batch.skin_form > SkinForm::Packed(1)) {
            Arc::make_mut(batch).set_dual_share(share);
        }
        asset.measure_dual_margins(0);
        Ok(Self::new(asset))
    }
}

/// Sets a part's source positions, and returns how far they moved. Vertices that were welded together
/// move together, to where the last of their moves says.
fn move_source_vertices(asset: &mut Asset, id: PartId, moves: &[(u32, Vec3)]) -> Result<Vec<VertexOffset>> {
    let part = Arc::make_mut(&mut asset.parts[id.index()]);
    let count = part.positions.len();

    let mut offsets = Vec::new();
    let mut destinations = HashMap::default();
    for &(vertex, to) in moves.iter().rev() {
        ensure!((vertex as usize) < count, "there is no vertex {vertex}: the part has {count}");
        ensure!(to.is_finite(), "the new position of vertex {vertex} is not finite");

        if let Entry::Vacant(destination) = destinations.entry(part.weld_map[vertex as usize]) {
            destination.insert(to);
            offsets.push(VertexOffset { part: id, vertex, offset: to - part.positions[vertex as usize] });
        }
    }

    for (position, welded_to) in part.positions.iter_mut().zip(&part.weld_map) {
        if let Some(&to) = destinations.get(welded_to) {
            *position = to;
        }
    }
    Ok(offsets)
}

/// Adds a target's offsets to a mesh's rest positions and normals.
fn apply_target(mesh: &mut Mesh, target: &MorphTarget) {
    for (entry, &vertex) in target.vertices.iter().enumerate() {
        let offset = target.offset(entry);
        mesh.positions[vertex as usize] += offset.position;
        if let Some(normal) = mesh.normals.get_mut(vertex as usize) {
            *normal += offset.normal;
        }
    }
}

/// A source vertex's number in its OBJ file, or else counting through the parts, where this part begins at
/// `first_vertex`.
fn file_number(part: &Part, first_vertex: u32, vertex: u32) -> u32 {
    part.file_numbers.get(vertex as usize).copied().unwrap_or(first_vertex + vertex)
}

/// How many vertices a file has, going by the highest number in use.
fn file_vertex_count(positions: &HashMap<u32, Vec3>) -> u32 {
    positions.keys().max().map_or(0, |last| last + 1)
}

/// The vertices of the merged batches that each source vertex became.
struct VertexCopies<'a> {
    parts: &'a [Arc<Part>],
    /// Where each part begins, when source vertices count through the parts.
    first_vertices: Vec<u32>,
    by_source: Lists<u32>,
}

impl<'a> VertexCopies<'a> {
    fn new(asset: &'a Asset) -> Self {
        let mut first_vertices = Vec::new();
        let mut source_count = 0;
        for part in &asset.parts {
            first_vertices.push(source_count);
            source_count += part.positions.len() as u32;
        }

        let mut sources = Vec::new();
        for batch in &asset.batches {
            let in_parts = (0..batch.positions().len()).filter_map(|vertex| batch.source_vertex(vertex));
            sources.extend(in_parts.map(|(part, vertex)| first_vertices[part.index()] + vertex));
        }

        let by_source = Lists::group(source_count as usize, sources.iter().copied().zip(0..));
        Self { parts: &asset.parts, first_vertices, by_source }
    }

    /// The copies of a source vertex, or of the vertex that it was welded to.
    fn of(&self, part: PartId, vertex: u32) -> &[u32] {
        let welded = self.parts[part.index()].weld_map[vertex as usize];
        let source = self.first_vertices[part.index()] + welded;
        self.by_source.get(source as usize)
    }
}
