//! `EXT_mesh_gpu_instancing`: copies of a node's mesh, each on a joint of its own.

use crate::anim::Transform;
use crate::error::{At, Result, WarningKind, ensure};
use crate::handle::JointId;
use crate::import::budget::BYTES_PER_JOINT;
use crate::import::gltf::reader::Reader;
use crate::import::gltf::schema::extension;
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Deserialize)]
struct Instancing {
    /// The accessor of each attribute, with one element for each copy.
    attributes: BTreeMap<String, usize>,
}

impl Reader<'_, '_> {
    /// The joints that each carry a copy of a node's mesh: the node's own, or new ones if it is instanced.
    pub(super) fn mesh_joints(&mut self, node: usize) -> Result<Vec<JointId>> {
        let node_joint = self.nodes[node].joint;
        let raw_node = &self.document.raw["nodes"][node];
        let Some(instancing) = extension(raw_node, "EXT_mesh_gpu_instancing")? else {
            return Ok(vec![node_joint]);
        };

        let mut joints = Vec::new();
        for transform in self.read_instance_transforms(&instancing)? {
            let added = self.import.builder.add_joint("", Some(node_joint), transform);
            let added = added.at(format_args!("nodes[{node}]: a copy is left out"));
            joints.extend(self.import.warn_on_error(WarningKind::Ignored, added)?);
        }
        Ok(joints)
    }

    fn read_instance_transforms(&mut self, instancing: &Instancing) -> Result<Vec<Transform>> {
        let count = self.instance_count(instancing)?;
        self.import.budget.objects.spend(count)?;
        self.import.budget.bytes.spend_each(count, BYTES_PER_JOINT)?;

        let mut transforms = vec![Transform::IDENTITY; count];
        if let Some(&accessor) = instancing.attributes.get("ROTATION") {
            let rotations = self.read_floats(accessor)?;
            for (transform, rotation) in transforms.iter_mut().zip(rotations) {
                transform.rotation = rotation;
            }
        }
        if let Some(&accessor) = instancing.attributes.get("SCALE") {
            let scales = self.read_floats(accessor)?;
            for (transform, scale) in transforms.iter_mut().zip(scales) {
                transform.scale = scale;
            }
        }
        if let Some(&accessor) = instancing.attributes.get("TRANSLATION") {
            let translations = self.read_floats(accessor)?;
            for (transform, translation) in transforms.iter_mut().zip(translations) {
                transform.translation = translation;
            }
        }
        Ok(transforms)
    }

    /// The length that all the attributes share; 1 if there are none.
    fn instance_count(&self, instancing: &Instancing) -> Result<usize> {
        let mut accessors = instancing.attributes.values();
        let Some(&first) = accessors.next() else { return Ok(1) };

        let count = self.accessor_count(first)?;
        for &accessor in accessors {
            ensure!(self.accessor_count(accessor)? == count, "its instance attributes differ in length");
        }
        Ok(count)
    }
}
