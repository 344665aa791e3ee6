//! Measures a humanoid's legs and soles, for planting its feet.

use super::body::Body;
use super::stage::Stage;
use crate::handle::JointId;
use crate::model::{Asset, HumanBone, Side};
use crate::pose::{Leg, Legs};
use glam::{Affine3A, Mat3A, Vec3, vec3};

/// A foot without toes has its ball this share of a leg's length ahead of the ankle.
const FOOT_LENGTH: f32 = 0.15;
/// The tips of the toes lie at least this many times as far ahead of the ankle as the ball does.
const TOE_TIPS: f32 = 1.2;
/// Where the ground is, seen from a foot that lands on its heel, that pushes off, and that trails. It touches with the skin
/// that goes farthest that way.
const DOWNS: [Vec3; 3] = [vec3(0.0, -1.0, -1.0), vec3(0.0, -2.0, 1.0), vec3(0.0, -1.0, 3.0)];
/// Skin that lies more lengths of a leg from the ankle than this was bound to the foot by mistake.
const LONGEST_FOOT: f32 = 2.0;

/// `frames` are the bones' [standard frames](crate::Model::standard_frame).
pub(super) fn legs(
    asset: &Asset,
    rest: &Body,
    stage: &Stage,
    floor: f32,
    frames: &[Option<(JointId, Mat3A)>],
) -> Option<Legs> {
    let (skeleton, length) = (rest.skeleton, rest.leg_length());
    let [ankle_height, toes_height] = stage.standing_heights.map(|height| height - floor);
    let leg = |side: Side| {
        let of = |bone: HumanBone| frames[bone.on(side) as usize];
        let ((thigh, of_thigh), (shin, _)) = (of(HumanBone::LeftUpperLeg)?, of(HumanBone::LeftLowerLeg)?);
        let (foot, of_foot) = of(HumanBone::LeftFoot)?;
        // From a joint's space to the foot's standard frame.
        let from_model =
            (rest.joints[foot.index()] * Affine3A { matrix3: of_foot, ..Affine3A::IDENTITY }).inverse();
        let from = |joint: JointId| from_model * rest.joints[joint.index()];

        let heel = Vec3::NEG_Y * ankle_height;
        let toes = of(HumanBone::LeftToes).map(|(toes, _)| toes);
        let ball = toes.map_or(heel.with_z(FOOT_LENGTH * length), |toes| from(toes).translation.into());
        let tips = ball.with_y(heel.y).with_z(ball.z * TOE_TIPS);

        let skin = skin_of(asset, foot);
        let in_frame = |&(joint, point): &(JointId, Vec3)| from(joint).transform_point3(point);
        let ends = DOWNS.map(|down| {
            let (joint, least) = if down.z < 0.0 { (foot, heel) } else { (toes.unwrap_or(foot), tips) };
            let least = (joint, from(joint).inverse().transform_point3(least));
            let reach = |end: &(JointId, Vec3)| in_frame(end).dot(down);
            let near = skin.iter().copied().filter(|end| in_frame(end).length() < LONGEST_FOOT * length);
            near.fold(least, |best, end| if reach(&end) > reach(&best) { end } else { best })
        });
        let [back, front, cap] = ends.each_ref().map(in_frame);
        let sunk = |end: Vec3| (end.y - heel.y).min(0.0);
        let ball_height = if toes.is_some() { toes_height } else { 0.0 };
        skeleton.is_ancestor(thigh, shin).then(|| Leg {
            joints: [thigh, shin, foot],
            ends,
            under_ankle: of_foot * heel,
            ball: of_foot * ball,
            standing_heights: [sunk(back), sunk(front), sunk(cap), ball_height],
            places: [back.z, front.z, cap.z, ball.z],
            foot_left: of_foot * Vec3::X,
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

/// The vertices that mostly follow a joint or one below it, each in the space of the joint that it follows.
fn skin_of(asset: &Asset, top: JointId) -> Vec<(JointId, Vec3)> {
    let is_below = asset.skeleton.subtree(top);
    let vertices = asset.batches.iter().flat_map(|batch| {
        batch.mesh.positions.iter().enumerate().filter_map(|(vertex, &position)| {
            let bone = &asset.bones[batch.mesh.influences.main_bone(vertex)?];
            Some((bone.joint, bone.inverse_bind.transform_point3(position)))
        })
    });
    let kept = asset.hull.iter().flat_map(|hull| hull.sole_ends.iter().copied());
    vertices.chain(kept).filter(|(joint, _)| is_below[joint.index()]).collect()
}
