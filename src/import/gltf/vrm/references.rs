//! What the indices in VRM's extensions name. Exporters write -1 for "none".

use crate::error::{Error, Result, WarningKind};
use crate::handle::JointId;
use crate::import::gltf::reader::Reader;
use crate::import::gltf::schema::item;

/// An item of one of the document's arrays, which an error calls `array_name`.
pub(super) fn signed_item<'a, T>(items: &'a [T], index: i64, array_name: &str) -> Result<&'a T> {
    let missing = |_| Error::invalid(format_args!("{array_name}[{index}] does not exist"));
    item(items, usize::try_from(index).map_err(missing)?, array_name)
}

impl Reader<'_, '_> {
    pub(super) fn joint_of(&self, node: i64) -> Result<JointId> {
        Ok(signed_item(&self.nodes, node, "nodes")?.joint)
    }

    pub(super) fn optional_joint(&self, node: Option<i64>) -> Result<Option<JointId>> {
        node.filter(|&node| node != -1).map(|node| self.joint_of(node)).transpose()
    }

    /// Turns an error into a warning that the thing at `location` is left out.
    pub(super) fn or_left_out<T>(
        &mut self,
        outcome: Result<T>,
        location: impl std::fmt::Display,
    ) -> Result<Option<T>> {
        let explained = outcome
            .map_err(|error| Error::new(error.kind(), format_args!("{location}: {error}; it is left out")));
        self.import.warn_on_error(WarningKind::Ignored, explained)
    }

    /// For each mesh, the nodes that show it.
    pub(super) fn nodes_by_mesh(&self) -> Vec<Vec<usize>> {
        let mut nodes = vec![Vec::new(); self.document.meshes.len()];
        for (index, node) in self.document.nodes.iter().enumerate() {
            if let Some(mesh) = node.mesh.filter(|_| self.nodes[index].part.is_some()) {
                nodes[mesh.value()].push(index);
            }
        }
        nodes
    }
}
