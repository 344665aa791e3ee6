//! Chooses the scene that becomes the model.

use super::document::Document;
use super::nodes::depth_first;
use super::reader::Reader;
use super::schema::{deserialize, item};
use crate::error::{At, Result, WarningKind};

impl Reader<'_, '_> {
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
