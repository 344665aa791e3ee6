//! The annotations that say which cameras show a mesh.

use super::references::signed_item;
use crate::error::{Error, Result};
use crate::import::gltf::reader::Reader;
use crate::import::gltf::schema::deserialize;
use crate::model::SeenBy;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FirstPerson {
    #[serde(default)]
    mesh_annotations: Vec<Annotation>,
}

/// VRM 1.0 names a node, and VRM 0.x a mesh.
#[derive(Deserialize)]
struct Annotation {
    #[serde(alias = "mesh")]
    node: Option<i64>,
    #[serde(rename = "type", alias = "firstPersonFlag")]
    kind: String,
}

impl Annotation {
    fn seen_by(&self) -> Result<SeenBy> {
        match self.kind.to_ascii_lowercase().as_str() {
            "auto" => Ok(SeenBy::Auto),
            "both" => Ok(SeenBy::Both),
            "firstpersononly" => Ok(SeenBy::FirstPerson),
            "thirdpersononly" => Ok(SeenBy::ThirdPerson),
            _ => Err(Error::invalid(format_args!("the annotation {:?} is not known", self.kind))),
        }
    }
}

impl Reader<'_, '_> {
    pub(super) fn add_annotations(&mut self, raw: &Value) -> Result<()> {
        let each_by_itself: Vec<Vec<usize>> = (0..self.nodes.len()).map(|node| vec![node]).collect();
        self.annotate(raw, &each_by_itself, "nodes")
    }

    pub(super) fn add_legacy_annotations(&mut self, raw: &Value) -> Result<()> {
        self.annotate(raw, &self.nodes_by_mesh(), "meshes")
    }

    /// `nodes` has those that each item of the array `array_name` stands for.
    fn annotate(&mut self, raw: &Value, nodes: &[Vec<usize>], array_name: &str) -> Result<()> {
        let FirstPerson { mesh_annotations } = deserialize(raw)?;
        let mut annotated = vec![SeenBy::Auto; nodes.len()];
        for annotation in mesh_annotations {
            let Some(index) = annotation.node.filter(|&index| index != -1) else { continue };
            signed_item(nodes, index, array_name)?;
            annotated[index as usize] = annotation.seen_by()?;
        }
        for (nodes, seen_by) in nodes.iter().zip(annotated) {
            for part in nodes.iter().filter_map(|&node| self.nodes[node].part) {
                self.import.builder.set_seen_by(part, seen_by);
            }
        }
        Ok(())
    }
}
