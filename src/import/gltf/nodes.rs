//! The node hierarchy, which becomes the model's joints, with the scene that is shown and `KHR_node_visibility`.

use super::document::Document;
use super::reader::{ImportedNode, Reader};
use super::schema::{deserialize, item};
use crate::anim::{Decomposition, Transform};
use crate::error::{At, Error, Result, WarningKind, ensure};
use crate::handle::JointId;
use crate::import::budget::{BYTES_PER_CHANNEL, BYTES_PER_JOINT};
use glam::{Mat4, Quat, Vec3};
use gltf::json::Node;

/// It has a name so that it is matched with no unnamed joint of another file.
const HALF_TURN_JOINT: &str = "VRM 0.x root";

impl Reader<'_, '_> {
    /// Makes every node a joint, parents first, and fills `self.nodes`.
    pub fn add_nodes(&mut self) -> Result<()> {
        let nodes = &self.document.nodes;
        self.import.budget.objects.spend(nodes.len()).at("nodes")?;
        self.import.budget.bytes.spend_each(nodes.len(), BYTES_PER_JOINT).at("nodes")?;

        let parents = find_parents(nodes)?;
        let roots: Vec<usize> = (0..nodes.len()).filter(|&index| parents[index].is_none()).collect();

        // One more joint turns a VRM 0.x round, so that the file's own transforms and clips hold as they are.
        let half_turn = Transform::from_rotation(Quat::from_xyzw(0.0, 1.0, 0.0, 0.0));
        let top = self
            .is_legacy_avatar()
            .then(|| self.import.add_joint(HALF_TURN_JOINT, None, half_turn))
            .transpose()?;

        let mut imported: Vec<Option<ImportedNode>> = vec![None; nodes.len()];
        for index in depth_first(nodes, roots) {
            let parent = parents[index].and_then(|parent| imported[parent].as_ref());
            let parent_joint = parent.map(|parent| parent.joint).or(top);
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

    /// The nodes of the default scene, or else of the first that has a mesh; every node where the file has no scene.
    ///
    /// [`Self::add_nodes`] must have checked the hierarchy.
    pub fn shown_nodes(&mut self) -> Result<Vec<usize>> {
        let document = self.document;
        if document.scenes.len() == 0 {
            return Ok((0..document.nodes.len()).collect());
        }

        let has_meshes = subtrees_with_meshes(document);
        let shows_any = |roots: &Vec<usize>| roots.iter().any(|&root| has_meshes[root]);
        let default_index = deserialize::<Option<usize>>(&document.raw["scene"]).at("scene");
        let mut roots = default_index.and_then(|index| scene_roots(document, index.unwrap_or(0)));

        if !roots.as_ref().is_ok_and(shows_any) {
            let mut intact = (0..document.scenes.len())
                .filter_map(|index| Some((index, scene_roots(document, index).ok()?)));
            if let Some((index, other_roots)) = intact.find(|(_, roots)| shows_any(roots)) {
                let fault =
                    roots.err().map_or("the default scene has no mesh".into(), |error| error.to_string());
                self.import
                    .builder
                    .warn(WarningKind::Ignored, format_args!("{fault}; scenes[{index}] is shown"));
                roots = Ok(other_roots);
            }
        }
        Ok(depth_first(&document.nodes, roots?))
    }

    pub fn hide_nodes(&mut self) -> Result<()> {
        for (index, node) in self.nodes.iter().enumerate() {
            if self.document.raw["nodes"][index]["extensions"]["KHR_node_visibility"]["visible"] == false {
                self.import.budget.bytes.spend(BYTES_PER_CHANNEL)?;
                self.import.builder.hide_at_rest(node.joint);
            }
        }
        Ok(())
    }
}

/// Each node's parent. Fails if a child does not exist, or has two parents.
fn find_parents(nodes: &[Node]) -> Result<Vec<Option<usize>>> {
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
fn depth_first(nodes: &[Node], roots: Vec<usize>) -> Vec<usize> {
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

fn scene_roots(document: &Document, index: usize) -> Result<Vec<usize>> {
    let roots = &document.scenes.get(index)?.nodes;
    for &root in roots {
        item(&document.nodes, root, "nodes").at(format_args!("scenes[{index}]"))?;
    }
    Ok(roots.clone())
}

/// For each node, whether it or any below it has a mesh.
fn subtrees_with_meshes(document: &Document) -> Vec<bool> {
    let nodes = &document.nodes;
    let mut parents = vec![None; nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        for child in node.children.iter().flatten() {
            parents[child.value()] = Some(index);
        }
    }

    let mut has_meshes = vec![false; nodes.len()];
    for with_mesh in (0..nodes.len()).filter(|&index| nodes[index].mesh.is_some()) {
        let mut next = Some(with_mesh);
        while let Some(index) = next.filter(|&index| !has_meshes[index]) {
            has_meshes[index] = true;
            next = parents[index];
        }
    }
    has_meshes
}
