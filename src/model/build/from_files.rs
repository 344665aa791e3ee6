//! What only importers add to a builder.

use super::builder::ModelBuilder;
use crate::handle::{MaterialId, MorphId, PartId};
use crate::model::asset::{Asset, SeenBy, Switch};
use crate::model::material::{TrackGroup, VariedMaterial};
use std::sync::Arc;

impl ModelBuilder {
    /// Records the number that each of a part's source vertices has in its OBJ file.
    pub(crate) fn set_file_numbers(&mut self, part: PartId, numbers: Vec<u32>) {
        self.part_mut(part).file_numbers = numbers;
    }

    /// How many vertices the parts have been given.
    pub(crate) fn source_vertex_count(&self) -> usize {
        self.asset.parts.iter().map(|part| part.positions.len()).sum()
    }

    #[cfg(feature = "fbx")]
    pub(crate) fn add_in_between(&mut self, in_between: crate::anim::InBetween) {
        self.asset.skeleton.in_betweens.push(in_between);
    }

    /// Returns the switch's index.
    pub(crate) fn add_switch(&mut self, morph: MorphId, above: Option<usize>) -> usize {
        self.asset.switches.push(Switch { morph, above });
        self.asset.switches.len() - 1
    }

    pub(crate) fn set_switch(&mut self, part: PartId, switch: Option<usize>) {
        self.part_mut(part).switch = switch;
    }

    pub(crate) fn animate_material(&mut self, material: MaterialId, group: TrackGroup, first: MorphId) {
        self.asset.materials[material.index()].tracks.set(group, first);
    }

    pub(crate) fn set_variant_names(&mut self, names: Vec<String>) {
        self.asset.variants.names = names;
    }

    pub(crate) fn add_varied_material(&mut self, varied: VariedMaterial) {
        self.asset.variants.materials.push(Arc::new(varied));
    }

    pub(crate) fn set_seen_by(&mut self, part: PartId, seen_by: SeenBy) {
        self.part_mut(part).seen_by = seen_by;
    }

    /// The model so far, which has no bones or batches yet.
    pub(crate) fn asset(&mut self) -> &mut Asset {
        &mut self.asset
    }
}
