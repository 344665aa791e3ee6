//! The node hierarchy, skins and mesh instancing.

use super::document::extension;
use super::{Reader, item};
use crate::error::{At, ensure};
use crate::{Error, JointId, MorphId, Result, SkinId, Transform};
use glam::{Mat4, Quat, Vec3};
use serde::Deserialize;
use std::collections::BTreeMap;

/// What became of a glTF node.
#[derive(Clone)]
pub(super) struct Node {
    /// What clips animate.
    pub animated: JointId,
    /// What carries the node's mesh and children. It differs only below a matrix that shears.
    pub joint: JointId,
    pub morphs: Vec<MorphId>,
}

#[derive(Deserialize)]
struct Instancing {
    attributes: BTreeMap<String, usize>,
}

impl Reader<'_, '_> {
    /// Makes every node a joint, parents first.
    pub(super) fn hierarchy(&mut self) -> Result<Vec<Node>> {
        let nodes = &self.document.root.nodes;
        self.import.budget.objects.spend(nodes.len(), 1).at("nodes")?;
        let mut parents = vec![None; nodes.len()];
        for (index, node) in nodes.iter().enumerate() {
            for child in children(node) {
                item(nodes, child, "nodes").at(format_args!("nodes[{index}].children"))?;
                let other = parents[child].replace(index).unwrap_or(index);
                ensure!(
                    other == index,
                    "nodes[{child}] is a child of both nodes[{other}] and nodes[{index}], in a cycle or a merge"
                );
            }
        }
        let mut made: Vec<Option<Node>> = vec![None; nodes.len()];
        for index in self.descendants((0..nodes.len()).filter(|&index| parents[index].is_none())) {
            let parent = parents[index].and_then(|parent| Some(made[parent].as_ref()?.joint));
            made[index] = Some(self.node(&nodes[index], parent).at(format_args!("nodes[{index}]"))?);
        }
        let unreached = |index| Error::invalid(format_args!("nodes[{index}]: its ancestors form a cycle"));
        made.into_iter().enumerate().map(|(index, node)| node.ok_or_else(|| unreached(index))).collect()
    }

    /// The nodes of the default scene, or of the first; every node where the file has no scene.
    pub(super) fn scene_nodes(&self) -> Result<Vec<usize>> {
        let root = &self.document.root;
        if root.scenes.is_empty() {
            return Ok((0..root.nodes.len()).collect());
        }
        let index = root.scene.map_or(0, |scene| scene.value());
        let roots = item(&root.scenes, index, "scenes")?.nodes.iter().map(|node| node.value());
        roots
            .clone()
            .try_for_each(|node| item(&root.nodes, node, "nodes").map(drop))
            .at(format_args!("scenes[{index}]"))?;
        Ok(self.descendants(roots))
    }

    /// `roots` and all below them, depth first and each once.
    fn descendants(&self, roots: impl DoubleEndedIterator<Item = usize>) -> Vec<usize> {
        let nodes = &self.document.root.nodes;
        let (mut found, mut seen) = (Vec::new(), vec![false; nodes.len()]);
        let mut pending: Vec<usize> = roots.rev().collect();
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut seen[index], true) {
                found.push(index);
                pending.extend(children(&nodes[index]).rev());
            }
        }
        found
    }

    fn node(&mut self, node: &gltf::json::Node, parent: Option<JointId>) -> Result<Node> {
        let (rest, shear) = match &node.matrix {
            Some(matrix) => Transform::decompose(Mat4::from_cols_array(matrix)),
            None => {
                let translation = node.translation.map_or(Vec3::ZERO, Vec3::from);
                let rotation = node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0));
                (Transform { translation, rotation, scale: node.scale.map_or(Vec3::ONE, Vec3::from) }, None)
            }
        };
        let (builder, name) = (&mut self.import.builder, node.name.as_deref().unwrap_or(""));
        let (animated, joint) = match shear {
            None => builder.add_joint(name, parent, rest).map(|joint| (joint, joint))?,
            Some(inner) => {
                let outer = builder.add_joint("", parent, rest)?;
                (outer, builder.add_joint(name, Some(outer), Transform::from_rotation(inner))?)
            }
        };
        Ok(Node { animated, joint, morphs: Vec::new() })
    }

    pub(super) fn skin(&mut self, index: usize, nodes: &[Node]) -> Result<SkinId> {
        let skin = item(&self.document.root.skins, index, "skins")?;
        let mut read = || {
            let count = skin.joints.len();
            let inverse_binds = match skin.inverse_bind_matrices {
                Some(accessor) => self.floats::<Mat4>(accessor.value())?,
                None => vec![Mat4::IDENTITY; count],
            };
            ensure!(
                inverse_binds.len() >= count,
                "{count} joints come with {} inverse bind matrices",
                inverse_binds.len()
            );
            let joints = skin.joints.iter().zip(inverse_binds);
            let joints = joints.map(|(node, matrix)| Ok((item(nodes, node.value(), "nodes")?.joint, matrix)));
            self.import.builder.add_skin_with_inverse_binds(&joints.collect::<Result<Vec<_>>>()?)
        };
        read().at(format_args!("skins[{index}]"))
    }

    /// The joints that each carry a copy of a node's mesh: new ones under `EXT_mesh_gpu_instancing`.
    pub(super) fn carriers(&mut self, index: usize, joint: JointId) -> Result<Vec<JointId>> {
        let instancing =
            extension::<Instancing>(&self.document.raw["nodes"][index], "EXT_mesh_gpu_instancing")?;
        let Some(Instancing { attributes }) = instancing else { return Ok(vec![joint]) };
        let count = attributes.values().next().map_or(Ok(1), |&accessor| self.accessor_count(accessor))?;
        for &accessor in attributes.values() {
            ensure!(self.accessor_count(accessor)? == count, "its instance attributes differ in length");
        }
        self.import.budget.objects.spend(count, 1)?;
        let mut copies = vec![Transform::IDENTITY; count];
        for (name, &accessor) in &attributes {
            let copies = copies.iter_mut();
            match name.as_str() {
                "TRANSLATION" => {
                    copies.zip(self.floats(accessor)?).for_each(|(copy, value)| copy.translation = value)
                }
                "ROTATION" => {
                    copies.zip(self.floats(accessor)?).for_each(|(copy, value)| copy.rotation = value)
                }
                "SCALE" => copies.zip(self.floats(accessor)?).for_each(|(copy, value)| copy.scale = value),
                _ => {}
            }
        }
        copies.into_iter().map(|copy| self.import.builder.add_joint("", Some(joint), copy)).collect()
    }
}

fn children(node: &gltf::json::Node) -> impl DoubleEndedIterator<Item = usize> {
    node.children.iter().flatten().map(|child| child.value())
}
