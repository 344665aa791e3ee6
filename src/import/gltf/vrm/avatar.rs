//! Reads a file's avatar features in turn.

use crate::error::Result;
use crate::import::gltf::reader::Reader;
use glam::Vec3;
use serde_json::Value;

type ReadFeature<'a, 'source> = fn(&mut Reader<'a, 'source>, &Value) -> Result<()>;

impl<'a, 'source> Reader<'a, 'source> {
    /// The nodes must have their meshes. A file with both versions is read as VRM 1.0.
    pub fn add_avatar(&mut self) -> Result<()> {
        self.check_containers()?;
        let extensions = &self.document.raw["extensions"];
        if extensions["VRMC_vrm"].is_object() {
            self.import.builder.asset().forward = Some(Vec3::Z);
            self.add_features(
                "VRMC_vrm",
                &[
                    ("meta", Self::add_metadata),
                    ("humanoid", Self::add_humanoid),
                    ("expressions", Self::add_expressions),
                    ("lookAt", Self::add_gaze),
                    ("firstPerson", Self::add_annotations),
                ],
            )?;
            self.add_usual_gaze_for(&extensions["VRMC_vrm"]["lookAt"])?;
        } else if extensions["VRM"].is_object() {
            self.import.builder.asset().forward = Some(Vec3::NEG_Z);
            self.add_features(
                "VRM",
                &[
                    ("meta", Self::add_legacy_metadata),
                    ("humanoid", Self::add_legacy_humanoid),
                    ("blendShapeMaster", Self::add_legacy_expressions),
                    ("firstPerson", Self::add_gaze),
                    ("firstPerson", Self::add_legacy_annotations),
                    ("secondaryAnimation", Self::add_legacy_springs),
                ],
            )?;
            self.add_usual_gaze_for(&extensions["VRM"]["firstPerson"])?;
        } else if extensions["VRMC_vrm_animation"].is_object() {
            self.import.builder.asset().forward = Some(Vec3::Z);
            self.add_features(
                "VRMC_vrm_animation",
                &[
                    ("humanoid", Self::add_humanoid),
                    ("expressions", Self::add_animated_expressions),
                    ("lookAt", Self::add_animated_gaze),
                ],
            )?;
        }

        if !extensions["VRMC_springBone"].is_null() {
            let outcome = self.add_springs(&extensions["VRMC_springBone"]);
            self.or_left_out(outcome, "extensions.VRMC_springBone")?;
        }
        self.add_constraints()
    }

    fn add_features(&mut self, extension: &str, features: &[(&str, ReadFeature<'a, 'source>)]) -> Result<()> {
        for (name, read) in features {
            let raw = &self.document.raw["extensions"][extension][name];
            if !raw.is_null() {
                let outcome = read(self, raw);
                self.or_left_out(outcome, format_args!("extensions.{extension}.{name}"))?;
            }
        }
        Ok(())
    }
}
