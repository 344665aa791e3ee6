//! What an animation channel drives, whether it names a node or has a `KHR_animation_pointer`.

use super::document::{Animation, ChannelTarget};
use super::reader::Reader;
use super::schema::item;
use crate::anim::{Channel, MaterialProperty, Target};
use crate::error::Result;
use crate::handle::MaterialId;
use crate::import::budget::BYTES_PER_CHANNEL;
use serde_json::Value;
use std::collections::BTreeSet;

/// Where a material has each of its maps, in the order of `Material::maps`.
const MAP_PATHS: [&[&str]; 5] = [
    &["pbrMetallicRoughness", "baseColorTexture"],
    &["pbrMetallicRoughness", "metallicRoughnessTexture"],
    &["normalTexture"],
    &["occlusionTexture"],
    &["emissiveTexture"],
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Property {
    Translation,
    Rotation,
    Scale,
    /// All of a mesh's weights, or the one at an index.
    Weights(Option<usize>),
    Visibility,
    /// `count` numbers of a group, from `first` on.
    Material {
        group: MaterialProperty,
        first: usize,
        count: usize,
    },
}

#[derive(Clone, Copy)]
pub(super) enum Owner {
    Node(usize),
    Mesh(usize),
    Material(usize),
}

#[derive(Clone, Copy)]
pub(super) struct Driven {
    pub owner: Owner,
    pub property: Property,
}

/// One target of a channel. Each key has `stride` values, of which this target takes the one at `offset`.
pub(super) struct Column {
    pub target: Target<Channel>,
    pub offset: usize,
    pub stride: usize,
}

impl ChannelTarget {
    /// `None` for anything that rigl does not animate.
    pub fn driven(&self) -> Option<Driven> {
        if self.path != "pointer" {
            return Some(Driven { owner: Owner::Node(self.node?), property: property_at(&[&self.path])? });
        }

        let pointer = self.extensions["KHR_animation_pointer"]["pointer"].as_str()?;
        let steps: Vec<&str> = pointer.split('/').collect();
        let ["", array, index, path @ ..] = steps.as_slice() else { return None };
        let index = index.parse().ok()?;
        if *array == "materials" {
            return Some(Driven { owner: Owner::Material(index), property: material_property_at(path)? });
        }
        let property = property_at(path)?;
        match (*array, property) {
            ("nodes", _) => Some(Driven { owner: Owner::Node(index), property }),
            ("meshes", Property::Weights(_)) => Some(Driven { owner: Owner::Mesh(index), property }),
            _ => None,
        }
    }
}

fn property_at(path: &[&str]) -> Option<Property> {
    match path {
        ["translation"] => Some(Property::Translation),
        ["rotation"] => Some(Property::Rotation),
        ["scale"] => Some(Property::Scale),
        ["weights"] => Some(Property::Weights(None)),
        ["weights", index] => Some(Property::Weights(Some(index.parse().ok()?))),
        ["extensions", "KHR_node_visibility", "visible"] => Some(Property::Visibility),
        _ => None,
    }
}

fn material_property_at(path: &[&str]) -> Option<Property> {
    let (group, first, count) = match path {
        ["pbrMetallicRoughness", "baseColorFactor"] => (MaterialProperty::BaseColor, 0, 4),
        ["emissiveFactor"] => (MaterialProperty::Emission, 0, 3),
        ["extensions", "KHR_materials_emissive_strength", "emissiveStrength"] => {
            (MaterialProperty::Emission, 3, 1)
        }
        [map @ .., "extensions", "KHR_texture_transform", name] => {
            let group = MaterialProperty::Placement(MAP_PATHS.iter().position(|known| *known == map)? as u8);
            match *name {
                "offset" => (group, 0, 2),
                "scale" => (group, 2, 2),
                "rotation" => (group, 4, 1),
                _ => return None,
            }
        }
        _ => return None,
    };
    Some(Property::Material { group, first, count })
}

/// All that the document's pointers drive, with repeats.
fn pointed_at(animations: &[Animation]) -> impl Iterator<Item = Driven> {
    let channels = animations.iter().flat_map(|animation| animation.channels.intact());
    channels.filter(|channel| channel.target.path == "pointer").filter_map(|channel| channel.target.driven())
}

impl Reader<'_, '_> {
    fn material_columns(&self, material: usize, property: Property) -> Vec<Column> {
        let Property::Material { group, first, count } = property else { return Vec::new() };
        let columns_of = |&id: &MaterialId| {
            let target =
                move |offset: usize| Target::Channel(Channel::Material(id, group, (first + offset) as u8));
            (0..count).map(move |offset| Column { target: target(offset), offset, stride: count })
        };
        self.material_ids.get(&material).into_iter().flatten().flat_map(columns_of).collect()
    }

    /// Fails if the node does not exist.
    pub fn columns_of(&self, driven: Driven) -> Result<Vec<Column>> {
        let nodes = match &driven.owner {
            Owner::Node(node) => std::slice::from_ref(node),
            Owner::Material(material) => return Ok(self.material_columns(*material, driven.property)),
            Owner::Mesh(mesh) => self.nodes_with_mesh_weights.get(mesh).map_or(&[][..], Vec::as_slice),
        };

        let whole = |target| Column { target, offset: 0, stride: 1 };
        let mut columns = Vec::new();
        for &node in nodes {
            let node = item(&self.nodes, node, "nodes")?;
            match driven.property {
                Property::Translation => columns.push(whole(Target::Translation(node.animated_joint))),
                Property::Rotation => columns.push(whole(Target::Rotation(node.animated_joint))),
                Property::Scale => columns.push(whole(Target::Scale(node.animated_joint))),
                Property::Visibility => columns.push(whole(Target::Channel(Channel::Visible(node.joint)))),
                Property::Weights(Some(index)) => {
                    columns.extend(
                        node.morphs.get(index).copied().map(Channel::Shape).map(Target::Channel).map(whole),
                    );
                }
                Property::Material { .. } => {}
                Property::Weights(None) => {
                    for (offset, &morph) in node.morphs.iter().enumerate() {
                        columns.push(Column {
                            target: Target::Channel(Channel::Shape(morph)),
                            offset,
                            stride: node.morphs.len(),
                        });
                    }
                }
            }
        }
        Ok(columns)
    }

    /// Gives channels to the animated properties of the materials that meshes use.
    pub fn animate_materials(&mut self) -> Result<()> {
        for (key, imported) in &self.materials {
            if let Some(index) = key.index {
                self.material_ids.entry(index).or_default().push(imported.id);
            }
        }
        for ids in self.material_ids.values_mut() {
            ids.sort();
        }

        let mut animated = BTreeSet::new();
        for Driven { owner, property } in pointed_at(&self.document.animations) {
            if let (Owner::Material(material), Property::Material { group, .. }) = (owner, property) {
                animated.insert((material, group));
            }
        }
        for (material, group) in animated {
            let rest = rest_values(&self.document.raw["materials"][material], group);
            for &id in self.material_ids.get(&material).into_iter().flatten() {
                self.import.budget.bytes.spend_each(rest.len(), BYTES_PER_CHANNEL)?;
                self.import.builder.animate_material(id, group, &rest)?;
            }
        }
        Ok(())
    }
}

/// A group's numbers as the material states them, or else their defaults.
pub(super) fn rest_values(raw: &Value, group: MaterialProperty) -> Vec<f32> {
    let number = |value: &Value, default: f32| {
        value.as_f64().map(|number| number as f32).filter(|number| number.is_finite()).unwrap_or(default)
    };
    let numbers = |list: &Value, count: usize, default: f32| {
        Vec::from_iter((0..count).map(|index| number(&list[index], default)))
    };
    match group {
        MaterialProperty::BaseColor => numbers(&raw["pbrMetallicRoughness"]["baseColorFactor"], 4, 1.0),
        MaterialProperty::Emission => {
            let multiplier = number(
                &raw["extensions"]["VRMC_materials_hdr_emissiveMultiplier"]["emissiveMultiplier"],
                1.0,
            );
            let strength =
                number(&raw["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"], multiplier);
            [numbers(&raw["emissiveFactor"], 3, 0.0), vec![strength]].concat()
        }
        MaterialProperty::Placement(map) => {
            let info = MAP_PATHS[usize::from(map)].iter().fold(raw, |object, step| &object[step]);
            let transform = &info["extensions"]["KHR_texture_transform"];
            let rotation = number(&transform["rotation"], 0.0);
            [numbers(&transform["offset"], 2, 0.0), numbers(&transform["scale"], 2, 1.0), vec![rotation]]
                .concat()
        }
        _ => Vec::new(),
    }
}
