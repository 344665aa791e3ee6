//! The humanoid map of a VRM or VRMA file.

use super::reader::Reader;
use super::schema::array_items;
use crate::model::{HumanBone, Humanoid};
use serde_json::Value;

impl Reader<'_, '_> {
    /// Entries that name no bone or no node are passed over.
    pub fn add_humanoid(&mut self) {
        let extensions = &self.document.raw["extensions"];
        let mut entries: Vec<(String, &Value)> = Vec::new();
        for entry in array_items(&extensions["VRM"]["humanoid"]["humanBones"]) {
            // VRM 0.x names the thumb's joints as it does those of the fingers.
            let name = entry["bone"].as_str().unwrap_or("");
            let name = name
                .replace("ThumbProximal", "ThumbMetacarpal")
                .replace("ThumbIntermediate", "ThumbProximal");
            entries.push((name, entry));
        }
        for extension in ["VRMC_vrm", "VRMC_vrm_animation"] {
            let bones = extensions[extension]["humanoid"]["humanBones"].as_object();
            entries.extend(bones.into_iter().flatten().map(|(name, entry)| (name.clone(), entry)));
        }

        let mut humanoid = Humanoid::default();
        for (name, entry) in entries {
            let bone = HumanBone::all().find(|bone| bone.name() == name);
            let node = entry["node"].as_u64().and_then(|index| self.nodes.get(index as usize));
            if let Some((bone, node)) = bone.zip(node) {
                humanoid.set(bone, Some(node.joint));
            }
        }
        if humanoid.missing().is_empty() {
            self.import.builder.set_humanoid(humanoid);
        }
    }
}
