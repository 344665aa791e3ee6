//! `KHR_node_visibility`. A node that is hidden, or whose visibility is animated, becomes a switch.

use super::channel_targets::{Driven, Owner, Property, pointed_at};
use super::nodes::{depth_first, find_parents};
use super::reader::Reader;
use crate::error::Result;
use crate::import::budget::BYTES_PER_MORPH;
use foldhash::HashSet;
use serde_json::Value;

impl Reader<'_, '_> {
    /// The nodes must have their parts.
    pub fn add_visibility(&mut self) -> Result<()> {
        let document = self.document;
        let animated = nodes_with_animated_visibility(&document.raw);
        let parents = find_parents(&document.nodes)?;
        let roots = (0..parents.len()).filter(|&index| parents[index].is_none()).collect();

        // For each node, the nearest switch at or above it.
        let mut switches = vec![None; parents.len()];
        for index in depth_first(&document.nodes, roots) {
            switches[index] = parents[index].and_then(|parent| switches[parent]);

            let is_hidden =
                document.raw["nodes"][index]["extensions"]["KHR_node_visibility"]["visible"] == false;
            if is_hidden || animated.contains(&index) {
                let name = match &document.nodes[index].name {
                    Some(name) => format!("{name}.visible"),
                    None => format!("#{index}.visible"),
                };
                self.import.budget.bytes.spend(BYTES_PER_MORPH + name.len())?;
                let morph = self.import.builder.add_morph(&name, if is_hidden { 0.0 } else { 1.0 })?;
                self.nodes[index].visibility = Some(morph);
                switches[index] = Some(self.import.builder.add_switch(morph, switches[index]));
            }
            if let Some(part) = self.nodes[index].part {
                self.import.builder.set_switch(part, switches[index]);
            }
        }
        Ok(())
    }
}

fn nodes_with_animated_visibility(root: &Value) -> HashSet<usize> {
    let node_of = |driven: Driven| match driven {
        Driven { owner: Owner::Node(node), property: Property::Visibility } => Some(node),
        _ => None,
    };
    pointed_at(root).filter_map(node_of).collect()
}
