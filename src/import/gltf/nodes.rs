//! The node hierarchy, which becomes the model's joints.

use super::reader::{ImportedNode, Reader};
use super::schema::item;
use crate::anim::{Decomposition, Transform};
use crate::error::{At, Error, Result, ensure};
use crate::handle::JointId;
use crate::import::budget::BYTES_PER_JOINT;
use glam::{Mat4, Quat, Vec3};
use gltf::json::Node;

impl Reader<'_, '_> {
    /// Makes every node a joint, parents first, and fills `self.nodes`.
    pub fn add_nodes(&mut self) -> Result<()> {
        let nodes = &self.document.nodes;
        self.import.budget.objects.spend(nodes.len()).at("nodes")?;
        self.import.budget.bytes.spend_each(nodes.len(), BYTES_PER_JOINT).at("nodes")?;

        let parents = find_parents(nodes)?;
        let roots: Vec<usize> = (0..nodes.len()).filter(|&index| parents[index].is_none()).collect();

        let mut imported: Vec<Option<ImportedNode>> = vec![None; nodes.len()];
        for index in depth_first(nodes, roots) {
            let parent = parents[index].and_then(|parent| imported[parent].as_ref());
            let parent_joint = parent.map(|parent| parent.joint);
            let node = self.add_node(&nodes[index], parent_joint).at(format_args!("nodes[{index}]"))?;
            imported[index] = Some(node);
        }

        if let Some(unreached) = imported.iter().position(Option::is_none) {
            return Err(Error::invalid(format_args!("nodes[{unreached}]: its ancestors form a cycle")));
        }
        self.nodes = imported.into_iter().flatten().collect();
        Ok(())
    }

    fn add_node(&mut self, node: &Node, parent: Option<JointId>) -> Result<ImportedNode> {
        let name = node.name.as_deref().unwrap_or("");
        let Decomposition { outer: rest, inner_rotation } = match &node.matrix {
            Some(matrix) => Transform::decompose(Mat4::from_cols_array(matrix)),
            None => Decomposition { outer: trs_transform(node), inner_rotation: None },
        };

        let builder = &mut self.import.builder;
        let Some(inner_rotation) = inner_rotation else {
            let joint = builder.add_joint(name, parent, rest)?;
            return Ok(ImportedNode::new(joint));
        };

        // One joint cannot shear, but a scaled joint above a rotated one can.
        let outer = builder.add_joint("", parent, rest)?;
        let inner = builder.add_joint(name, Some(outer), Transform::from_rotation(inner_rotation))?;
        Ok(ImportedNode { animated_joint: outer, ..ImportedNode::new(inner) })
    }
}

/// Each node's parent. Fails if a child does not exist, or has two parents.
pub(super) fn find_parents(nodes: &[Node]) -> Result<Vec<Option<usize>>> {
    let mut parents = vec![None; nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        for child in children(node) {
            item(nodes, child, "nodes").at(format_args!("nodes[{index}].children"))?;
            if let Some(other) = parents[child] {
                ensure!(
                    other == index,
                    "nodes[{child}] is a child of both nodes[{other}] and nodes[{index}], \
                     in a cycle or a merge"
                );
            }
            parents[child] = Some(index);
        }
    }
    Ok(parents)
}

/// `roots` and all the nodes below them, each once.
pub(super) fn depth_first(nodes: &[Node], roots: Vec<usize>) -> Vec<usize> {
    let mut order = Vec::new();
    let mut visited = vec![false; nodes.len()];

    // Siblings go on the stack backwards, so that they come off in the file's order.
    let mut stack = roots;
    stack.reverse();
    while let Some(index) = stack.pop() {
        if visited[index] {
            continue;
        }
        visited[index] = true;
        order.push(index);
        stack.extend(children(&nodes[index]).rev());
    }
    order
}

fn children(node: &Node) -> impl DoubleEndedIterator<Item = usize> {
    node.children.iter().flatten().map(|child| child.value())
}

/// The transform of a node that has no matrix.
fn trs_transform(node: &Node) -> Transform {
    Transform {
        translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
        rotation: node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0)),
        scale: node.scale.map_or(Vec3::ONE, Vec3::from),
    }
}
