//! `VRMC_vrm_animation`, in which nodes stand in for expressions and for the gaze.

use super::expressions::named_expressions;
use crate::anim::{Interpolation, Target, Track, unit_rotation};
use crate::error::Result;
use crate::handle::{JointId, MorphId};
use crate::import::budget::BYTES_PER_MORPH;
use crate::import::gltf::reader::{Reader, StandIn};
use crate::import::gltf::schema::deserialize;
use crate::model::{PITCH_NAME, YAW_NAME, weight_name};
use glam::{EulerRot, Vec4};
use serde_json::Value;

impl Reader<'_, '_> {
    pub(super) fn add_animated_expressions(&mut self, raw: &Value) -> Result<()> {
        for (group, name, raw) in named_expressions(raw) {
            let joint = self.node_named_by(raw);
            let location = format_args!("extensions.VRMC_vrm_animation.expressions.{group}.{name}");
            let Some(joint) = self.or_left_out(joint, location)? else { continue };
            let weight = self.stand_in_morph(&weight_name(name))?;
            self.stand_ins.insert(Target::Translation(joint), StandIn::Expression(weight));
        }
        Ok(())
    }

    pub(super) fn add_animated_gaze(&mut self, raw: &Value) -> Result<()> {
        if raw["node"].is_null() {
            return Ok(());
        }
        let joint = self.node_named_by(raw)?;
        let angles =
            StandIn::Gaze { yaw: self.stand_in_morph(YAW_NAME)?, pitch: self.stand_in_morph(PITCH_NAME)? };
        self.stand_ins.insert(Target::Rotation(joint), angles);
        Ok(())
    }

    fn node_named_by(&self, raw: &Value) -> Result<JointId> {
        self.joint_of(deserialize(&raw["node"])?)
    }

    fn stand_in_morph(&mut self, name: &str) -> Result<MorphId> {
        self.import.budget.bytes.spend(BYTES_PER_MORPH + name.len())?;
        Ok(self.import.builder.asset().skeleton.find_or_add_morph(name))
    }

    /// The tracks that a valid one stands for, which is itself unless its node is a stand-in.
    pub fn tracks_meant_by(&self, track: Track) -> Vec<Track> {
        match self.stand_ins.get(&track.target) {
            None => vec![track],
            Some(&StandIn::Expression(weight)) => {
                let values = track.values.iter().map(|translation| Vec4::X * translation.x).collect();
                vec![Track { target: Target::Morph(weight), values, ..track }]
            }
            Some(&StandIn::Gaze { yaw, pitch }) => {
                vec![
                    angle_track(&track, yaw, |angles| angles.0),
                    angle_track(&track, pitch, |angles| angles.1),
                ]
            }
        }
    }
}

/// One of the yaw, pitch and roll of a track of rotations. A spline's tangents are dropped.
fn angle_track(track: &Track, morph: MorphId, pick: fn((f32, f32, f32)) -> f32) -> Track {
    let keys = track.values.chunks(track.interpolation.values_per_key()).map(|key| key[key.len() / 2]);
    let values =
        keys.map(|rotation| Vec4::X * pick(unit_rotation(rotation).to_euler(EulerRot::YXZ))).collect();
    let interpolation =
        if track.interpolation == Interpolation::Step { Interpolation::Step } else { Interpolation::Linear };
    Track { target: Target::Morph(morph), interpolation, times: track.times.clone(), values }
}
