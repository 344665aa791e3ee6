//! The properties of materials that a `KHR_animation_pointer` can drive.

use crate::error::Result;
use crate::import::budget::BYTES_PER_MORPH;
use crate::import::gltf::channel_targets::{Driven, MAP_PATHS, Owner, Property, pointed_at};
use crate::import::gltf::reader::Reader;
use crate::model::TrackGroup;
use serde_json::Value;
use std::collections::BTreeSet;

impl Reader<'_, '_> {
    /// Gives blend shapes to the animated properties of the materials that meshes use.
    pub fn add_material_tracks(&mut self) -> Result<()> {
        let mut animated = BTreeSet::new();
        for Driven { owner, property } in pointed_at(&self.document.raw) {
            if let (Owner::Material(material), Property::Material { group, .. }) = (owner, property) {
                animated.insert((material, group));
            }
        }
        for (material, group) in animated {
            if self.decoded_materials.contains_key(&material) {
                self.add_group(material, group)?;
            }
        }

        for (key, imported) in &self.materials {
            let Some(index) = key.index else { continue };
            let groups = self
                .material_tracks
                .range((index, TrackGroup::BaseColor)..(index + 1, TrackGroup::BaseColor));
            for (&(_, group), &first) in groups {
                self.import.builder.animate_material(imported.id, group, first);
            }
        }
        Ok(())
    }

    fn add_group(&mut self, material: usize, group: TrackGroup) -> Result<()> {
        let raw = &self.document.raw["materials"][material];
        let owner = raw["name"].as_str().map_or_else(|| format!("material #{material}"), String::from);
        for (name, rest) in group.morph_names(&owner).zip(rest_values(raw, group)) {
            self.import.budget.bytes.spend(BYTES_PER_MORPH + name.len())?;
            let morph = self.import.builder.add_morph(&name, rest)?;
            self.material_tracks.entry((material, group)).or_insert(morph);
        }
        Ok(())
    }
}

/// A group's numbers as the material states them, or else their defaults.
fn rest_values(raw: &Value, group: TrackGroup) -> Vec<f32> {
    let number = |value: &Value, default: f32| {
        value.as_f64().map(|number| number as f32).filter(|number| number.is_finite()).unwrap_or(default)
    };
    let numbers = |list: &Value, count: usize, default: f32| {
        Vec::from_iter((0..count).map(|index| number(&list[index], default)))
    };
    match group {
        TrackGroup::BaseColor => numbers(&raw["pbrMetallicRoughness"]["baseColorFactor"], 4, 1.0),
        TrackGroup::Emission => {
            let strength =
                number(&raw["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"], 1.0);
            [numbers(&raw["emissiveFactor"], 3, 0.0), vec![strength]].concat()
        }
        TrackGroup::Placement(map) => {
            let info = MAP_PATHS[map].iter().fold(raw, |object, step| &object[step]);
            let transform = &info["extensions"]["KHR_texture_transform"];
            let rotation = number(&transform["rotation"], 0.0);
            [numbers(&transform["offset"], 2, 0.0), numbers(&transform["scale"], 2, 1.0), vec![rotation]]
                .concat()
        }
        _ => Vec::new(),
    }
}
