//! What an animation channel drives, whether it names a node or has a `KHR_animation_pointer`.

use super::reader::Reader;
use super::schema::item;
use crate::anim::Target;
use crate::error::Result;
use serde::Deserialize;
use serde_json::Value;

/// The schema crate requires `node`, and knows no pointers.
#[derive(Deserialize)]
pub(super) struct ChannelTarget {
    node: Option<usize>,
    path: String,
    #[serde(default)]
    extensions: Value,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Property {
    Translation,
    Rotation,
    Scale,
    /// All of a mesh's weights, or the one at an index.
    Weights(Option<usize>),
    Visibility,
}

#[derive(Clone, Copy)]
pub(super) enum Owner {
    Node(usize),
    Mesh(usize),
}

#[derive(Clone, Copy)]
pub(super) struct Driven {
    pub owner: Owner,
    pub property: Property,
}

/// One target of a channel. Each key has `stride` values, of which this target takes the one at `offset`.
pub(super) struct Column {
    pub target: Target,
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

impl Reader<'_, '_> {
    /// Fails if the node does not exist.
    pub fn columns_of(&self, driven: Driven) -> Result<Vec<Column>> {
        let nodes = match &driven.owner {
            Owner::Node(node) => std::slice::from_ref(node),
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
                Property::Visibility => columns.extend(node.visibility.map(Target::Morph).map(whole)),
                Property::Weights(Some(index)) => {
                    columns.extend(node.morphs.get(index).copied().map(Target::Morph).map(whole));
                }
                Property::Weights(None) => {
                    for (offset, &morph) in node.morphs.iter().enumerate() {
                        columns.push(Column {
                            target: Target::Morph(morph),
                            offset,
                            stride: node.morphs.len(),
                        });
                    }
                }
            }
        }
        Ok(columns)
    }
}
