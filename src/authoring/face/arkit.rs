//! Decides what ARKit's values move on a model. The factors for expressions and joints are model-labelled.

use super::spellings::Spellings;
use crate::authoring::humanoid::names::Role;
use crate::handle::{ChannelId, JointId};
use crate::model::{ARKIT_NAMES, ArkitFace, ArkitMix, ArkitTurn, HumanBone, Model, arkit_index};
use crate::pose::Gaze;
use glam::Vec3;
use std::collections::BTreeMap;

/// How many radians a jaw's joint turns at full value.
const JAW_OPENING: f32 = 0.35;
const JAW_SWAY: f32 = 0.12;

type Terms = &'static [(&'static str, f32)];

/// What stands in for a value that a face lacks. The first value of each row decides.
const STAND_INS: [(&str, Terms); 10] = [
    ("aa", &[("jawOpen", 1.3), ("mouthClose", -1.3), ("mouthFunnel", -0.6), ("mouthPucker", -0.6)]),
    ("oh", &[("mouthFunnel", 1.0)]),
    ("ou", &[("mouthPucker", 1.0), ("mouthFunnel", -0.5)]),
    ("ih", &[("mouthStretchLeft", 0.5), ("mouthStretchRight", 0.5), ("jawOpen", -0.5)]),
    ("happy", &[("mouthSmileLeft", 0.4), ("mouthSmileRight", 0.4)]),
    ("sad", &[("mouthFrownLeft", 0.5), ("mouthFrownRight", 0.5)]),
    ("angry", &[("browDownLeft", 0.4), ("browDownRight", 0.4)]),
    ("surprised", &[("eyeWideLeft", 0.4), ("eyeWideRight", 0.4)]),
    ("lookLeft", &[("eyeLookOutLeft", 0.5), ("eyeLookInRight", 0.5)]),
    ("lookRight", &[("eyeLookInLeft", 0.5), ("eyeLookOutRight", 0.5)]),
];

fn mix(terms: &[(&str, f32)]) -> ArkitMix {
    ArkitMix(terms.iter().filter_map(|&(name, factor)| Some((arkit_index(name).ok()?, factor))).collect())
}

impl Model {
    pub(crate) fn arkit_face(&self) -> &ArkitFace {
        self.prepared.arkit.get_or_init(|| {
            let eyes = self.gaze().filter(|gaze| gaze.eyes != [None; 2]);
            let channels = self.channels_for_arkit(eyes.is_some());
            let opens_mouth = channels.values().any(|mix| {
                mix.0.iter().any(|&(index, factor)| ARKIT_NAMES[index] == "jawOpen" && factor > 0.0)
            });
            let mut turns = eyes.map(|gaze| self.eye_turns(gaze)).unwrap_or_default();
            if !opens_mouth
                && let Some(jaw) =
                    self.humanoid().joint(HumanBone::Jaw).or_else(|| self.joint_named_as(Role::Jaw, None))
            {
                turns.push(self.turn(
                    jaw,
                    &[("jawLeft", JAW_SWAY), ("jawRight", -JAW_SWAY)],
                    &[("jawOpen", JAW_OPENING)],
                ));
            }
            ArkitFace { channels: channels.into_iter().collect(), turns }
        })
    }

    /// An expression comes before a shape, since its author has put it together for this.
    fn channels_for_arkit(&self, has_eye_joints: bool) -> BTreeMap<ChannelId, ArkitMix> {
        let (asset, skeleton) = (self.asset(), &self.asset().skeleton);
        let moves = |&(channel, _): &(ChannelId, &str)| {
            asset.drivers.expressions.iter().any(|rig| rig.weight == channel && !rig.binds.is_empty())
        };
        let expressions = skeleton
            .expressions
            .iter()
            .map(|(id, name)| (skeleton.channels.of_expression(id), name))
            .filter(moves);
        let shapes = skeleton.morphs.iter().map(|(id, name)| (skeleton.channels.of_shape(id), name));
        let kinds = [Spellings::new(expressions), Spellings::new(shapes)];
        let is_wanted = |value: &str| !(has_eye_joints && value.starts_with("eyeLook"));

        let (mut channels, mut is_shown) =
            (BTreeMap::<ChannelId, ArkitMix>::new(), [false; ARKIT_NAMES.len()]);
        for (index, name) in ARKIT_NAMES.into_iter().enumerate().filter(|(_, name)| is_wanted(name)) {
            // One shape for both sides takes half of each.
            let of_both = name
                .strip_suffix("Left")
                .or(name.strip_suffix("Right"))
                .filter(|stem| !matches!(*stem, "jaw" | "mouth"));
            let own = kinds.iter().map(|kind| (kind.named(name), 1.0));
            let shared = kinds.iter().filter_map(|kind| Some((kind.exactly(of_both?).to_vec(), 0.5)));
            let Some((found, factor)) = own.chain(shared).find(|(found, _)| !found.is_empty()) else {
                continue;
            };
            is_shown[index] = true;
            for channel in found {
                channels.entry(channel).or_default().0.push((index, factor));
            }
        }
        for (name, terms) in STAND_INS.into_iter().filter(|(_, terms)| is_wanted(terms[0].0)) {
            let (mix, mut found) = (mix(terms), kinds.iter().map(|kind| kind.exactly(name)));
            for &channel in found.find(|found| !found.is_empty() && !is_shown[mix.0[0].0]).unwrap_or_default()
            {
                channels.entry(channel).or_insert_with(|| mix.clone());
            }
        }
        channels
    }

    fn eye_turns(
        &self,
        Gaze { eyes: [left, right], inward, outward, up, down, .. }: &Gaze,
    ) -> Vec<ArkitTurn> {
        let [inward, outward, up, down] = [inward, outward, up, down].map(|range| range.output);
        let left = left.map(|eye| {
            self.turn(
                eye,
                &[("eyeLookOutLeft", outward), ("eyeLookInLeft", -inward)],
                &[("eyeLookDownLeft", down), ("eyeLookUpLeft", -up)],
            )
        });
        let right = right.map(|eye| {
            self.turn(
                eye,
                &[("eyeLookInRight", inward), ("eyeLookOutRight", -outward)],
                &[("eyeLookDownRight", down), ("eyeLookUpRight", -up)],
            )
        });
        left.into_iter().chain(right).collect()
    }

    fn turn(&self, joint: JointId, leftwards: &[(&str, f32)], downwards: &[(&str, f32)]) -> ArkitTurn {
        let [forward, up] = match &self.asset().drivers.gaze {
            Some(rig) => {
                let to_joint = self.asset().skeleton.rest_in_model_space()[joint.index()].matrix3.inverse();
                [Vec3::Z, Vec3::Y].map(|way| (to_joint * (rig.facing * way)).normalize_or(way))
            }
            None => self.forward_and_up(joint),
        };
        let handedness = self.frame(joint).determinant().signum();
        ArkitTurn {
            joint,
            axes: [(up * handedness, mix(leftwards)), (up.cross(forward).normalize_or(up), mix(downwards))],
        }
    }
}
