//! Measures a humanoid's legs, for planting its feet.

use super::body::Body;
use super::boots::{FootJoints, boot};
use super::stage::Stage;
use crate::handle::JointId;
use crate::model::{Asset, HumanBone, Side};
use crate::pose::{Leg, Legs};
use glam::{Mat3A, Vec3};

/// `frames` are the bones' [standard frames](crate::Model::standard_frame).
pub(super) fn legs(
    asset: &Asset,
    rest: &Body,
    stage: &Stage,
    floor: f32,
    frames: &[Option<(JointId, Mat3A)>],
) -> Option<Legs> {
    let (skeleton, length) = (rest.skeleton, rest.leg_length());
    let heights = stage.standing_heights.map(|height| height - floor);
    let leg = |side: Side| {
        let of = |bone: HumanBone| frames[bone.on(side) as usize];
        let ((thigh, of_thigh), (shin, _)) = (of(HumanBone::LeftUpperLeg)?, of(HumanBone::LeftLowerLeg)?);
        let (foot, frame) = of(HumanBone::LeftFoot)?;
        let toes = of(HumanBone::LeftToes).map(|(toes, _)| toes);
        skeleton.is_ancestor(thigh, shin).then(|| Leg {
            joints: [thigh, shin, foot],
            boot: boot(asset, rest, &FootJoints { shin, foot, toes, frame, heights }),
            knee_ahead: of_thigh * Vec3::Z,
        })
    };

    let hips = rest.humanoid.joint(HumanBone::Hips)?;
    let limbs =
        [HumanBone::LeftUpperLeg, HumanBone::LeftUpperArm].map(|bone| Side::BOTH.map(|side| bone.on(side)));
    let carries_all = |&top: &JointId| {
        limbs
            .as_flattened()
            .iter()
            .filter_map(|&bone| rest.humanoid.joint(bone))
            .all(|limb| skeleton.is_ancestor(top, limb))
    };
    let top = std::iter::once(hips).chain(skeleton.ancestors(hips)).find(carries_all)?;
    Some(Legs { top, legs: [leg(Side::Left)?, leg(Side::Right)?], up: stage.up(), floor, length })
}
