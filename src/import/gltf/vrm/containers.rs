//! The lists and objects that hold VRM's features. The readers take one of the wrong type as empty, so it is reported here.

use crate::error::{Error, Result};
use crate::import::gltf::reader::Reader;
use serde_json::Value;

/// Paths from the file's `extensions`.
const OBJECTS: [&str; 13] = [
    "VRM",
    "VRM.blendShapeMaster",
    "VRM.secondaryAnimation",
    "VRMC_springBone",
    "VRMC_vrm",
    "VRMC_vrm.expressions",
    "VRMC_vrm.expressions.custom",
    "VRMC_vrm.expressions.preset",
    "VRMC_vrm_animation",
    "VRMC_vrm_animation.expressions",
    "VRMC_vrm_animation.expressions.custom",
    "VRMC_vrm_animation.expressions.preset",
    "VRMC_vrm_animation.lookAt",
];
const LISTS: [&str; 7] = [
    "VRM.blendShapeMaster.blendShapeGroups",
    "VRM.materialProperties",
    "VRM.secondaryAnimation.boneGroups",
    "VRM.secondaryAnimation.colliderGroups",
    "VRMC_springBone.colliderGroups",
    "VRMC_springBone.colliders",
    "VRMC_springBone.springs",
];

impl Reader<'_, '_> {
    pub(super) fn check_containers(&mut self) -> Result<()> {
        for path in OBJECTS {
            self.check_container(path, Value::is_object, "it is not an object")?;
        }
        for path in LISTS {
            self.check_container(path, Value::is_array, "it is not a list")?;
        }
        Ok(())
    }

    fn check_container(&mut self, path: &str, has_type: fn(&Value) -> bool, complaint: &str) -> Result<()> {
        let value = path.split('.').fold(&self.document.raw["extensions"], |value, key| &value[key]);
        if !value.is_null() && !has_type(value) {
            self.or_left_out::<()>(Err(Error::invalid(complaint)), format_args!("extensions.{path}"))?;
        }
        Ok(())
    }
}
