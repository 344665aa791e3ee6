//! The spine and the neck as chains of any number of joints.

use super::body::Body;
use crate::handle::JointId;
use crate::model::humanoid::bone::HumanBone;
use glam::Vec3;

/// Two bones of a humanoid have no more than this many joints between them.
const MOST_JOINTS_BETWEEN: usize = 32;

const SPINE: [HumanBone; 4] = [HumanBone::Hips, HumanBone::Spine, HumanBone::Chest, HumanBone::UpperChest];

pub(super) struct Link {
    pub joint: JointId,
    /// Where the middle of its bone is: from 0 for the chain's first to 1 for its last.
    pub place: f32,
}

/// From the hips to the joint that carries the arms.
pub(super) fn spine_of(body: &Body) -> Vec<Link> {
    let joints = SPINE.iter().filter_map(|&bone| body.humanoid.joint(bone));
    links(body, joints, body.middle(HumanBone::LeftUpperArm))
}

/// From the last joint of the spine to the head.
pub(super) fn neck_of(body: &Body) -> Vec<Link> {
    let chest = SPINE.iter().rev().find_map(|&bone| body.humanoid.joint(bone));
    let joints = [chest, body.humanoid.joint(HumanBone::Neck), body.humanoid.joint(HumanBone::Head)];
    let last = joints.iter().flatten().last().map_or(Vec3::ZERO, |&joint| body.joint_position(joint));
    links(body, joints.into_iter().flatten(), last)
}

/// The joints on the way down from `top` to `bottom`; none if `top` is no ancestor.
pub(super) fn joints_between(body: &Body, top: JointId, bottom: JointId) -> Vec<JointId> {
    let mut joints: Vec<JointId> = body.skeleton.ancestors(bottom).take(MOST_JOINTS_BETWEEN + 1).collect();
    joints.truncate(joints.iter().position(|&joint| joint == top).unwrap_or(0));
    joints.reverse();
    joints
}

/// The chain through `bones`, with the joints between them. The last bone ends at `tip`.
fn links(body: &Body, bones: impl Iterator<Item = JointId>, tip: Vec3) -> Vec<Link> {
    let mut joints: Vec<JointId> = Vec::new();
    for bone in bones {
        if let Some(&previous) = joints.last() {
            joints.extend(joints_between(body, previous, bone));
        }
        joints.push(bone);
    }

    let points: Vec<Vec3> = joints.iter().map(|&joint| body.joint_position(joint)).chain([tip]).collect();
    let middles: Vec<Vec3> = points.array_windows().map(|[start, end]| start.midpoint(*end)).collect();
    let mut distances = vec![0.0];
    for (index, [from, to]) in middles.array_windows().enumerate() {
        distances.push(distances[index] + from.distance(*to));
    }

    let length = distances[distances.len() - 1].max(f32::MIN_POSITIVE);
    joints
        .into_iter()
        .zip(distances)
        .map(|(joint, distance)| Link { joint, place: distance / length })
        .collect()
}
