//! The humanoid map.

use crate::error::{Result, ensure};
use crate::import::gltf::reader::Reader;
use crate::import::gltf::schema::{array_items, deserialize};
use crate::model::{HumanBone, Humanoid};
use serde_json::Value;

/// What VRM 0.x writes for a bone that the avatar lacks.
const NO_NODE: i64 = -1;

impl Reader<'_, '_> {
    pub(super) fn add_humanoid(&mut self, raw: &Value) -> Result<()> {
        let bones = raw["humanBones"].as_object().into_iter().flatten();
        self.set_humanoid(bones.map(|(name, entry)| (name.clone(), entry)))
    }

    pub(super) fn add_legacy_humanoid(&mut self, raw: &Value) -> Result<()> {
        // VRM 0.x names the thumb's joints as it does those of the fingers.
        let name_of = |entry: &Value| {
            let name = entry["bone"].as_str().unwrap_or("");
            name.replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal")
        };
        self.set_humanoid(array_items(&raw["humanBones"]).iter().map(|entry| (name_of(entry), entry)))
    }

    /// Entries that name no bone or no node are passed over.
    fn set_humanoid<'v>(&mut self, entries: impl Iterator<Item = (String, &'v Value)>) -> Result<()> {
        let mut humanoid = Humanoid::default();
        for (name, entry) in entries {
            let Some(bone) = HumanBone::from_name(&name) else { continue };
            let node = &entry["node"];
            if !node.is_null() && node != NO_NODE {
                let joint = deserialize(node).and_then(|node| self.joint_of(node));
                humanoid.set(bone, self.or_left_out(joint, format_args!("humanoid.humanBones.{name}"))?);
            }
        }
        let missing = humanoid.missing();
        ensure!(missing.is_empty(), "it has no node for {missing:?}");

        let asset = self.import.builder.asset();
        asset.humanoid = Some(humanoid);
        asset.is_t_posed = true;
        Ok(())
    }
}
