//! A humanoid in one pose, and its chains of joints.

use crate::anim::{Skeleton, Transform, rotation_of};
use crate::handle::JointId;
use crate::model::{HumanBone, Humanoid, Side};
use glam::{Affine3A, Mat3, Quat, Vec3};

/// Two bones of a humanoid have no more than this many joints between them.
const MOST_JOINTS_BETWEEN: usize = 32;
const SPINE: [HumanBone; 4] = [HumanBone::Hips, HumanBone::Spine, HumanBone::Chest, HumanBone::UpperChest];

#[derive(Clone)]
pub(super) struct Body<'a> {
    pub skeleton: &'a Skeleton,
    /// No required bone is missing.
    pub humanoid: &'a Humanoid,
    /// In model space.
    pub joints: Vec<Affine3A>,
}

impl<'a> Body<'a> {
    pub fn at_rest(skeleton: &'a Skeleton, humanoid: &'a Humanoid) -> Self {
        Self { skeleton, humanoid, joints: skeleton.rest_in_model_space() }
    }

    pub fn set_pose(&mut self, locals: &[Transform]) {
        self.skeleton.to_model_space(locals, &mut self.joints);
    }

    pub fn joint_position(&self, joint: JointId) -> Vec3 {
        self.joints[joint.index()].translation.into()
    }

    pub fn joint_rotation(&self, joint: JointId) -> Quat {
        rotation_of(&self.joints[joint.index()].matrix3)
    }

    pub fn position(&self, bone: HumanBone) -> Option<Vec3> {
        self.humanoid.joint(bone).map(|joint| self.joint_position(joint))
    }

    /// The unit vector from one bone's joint to another's, if both exist and lie apart.
    pub fn direction(&self, from: HumanBone, to: HumanBone) -> Option<Vec3> {
        (self.position(to)? - self.position(from)?).try_normalize()
    }

    /// The direction of a bone that has no next one in the map, such as a forearm without a hand.
    pub fn towards_children(&self, bone: HumanBone) -> Option<Vec3> {
        let joint = self.humanoid.joint(bone)?;
        let children =
            self.skeleton.joint_ids().filter(|child| self.skeleton.parents[child.index()] == Some(joint));
        children
            .map(|child| self.joint_position(child) - self.joint_position(joint))
            .sum::<Vec3>()
            .try_normalize()
    }

    /// From an ankle towards the toes.
    pub fn along_foot(&self, side: Side) -> Option<Vec3> {
        let foot = HumanBone::LeftFoot.on(side);
        self.direction(foot, HumanBone::LeftToes.on(side)).or_else(|| self.towards_children(foot))
    }

    /// The left and the right position of a required bone, which is named by the left.
    fn pair(&self, bone: HumanBone) -> [Vec3; 2] {
        Side::BOTH.map(|side| self.position(bone.on(side)).unwrap_or_default())
    }

    /// Halfway between a required left bone and its counterpart.
    pub fn middle(&self, bone: HumanBone) -> Vec3 {
        let [left, right] = self.pair(bone);
        left.midpoint(right)
    }

    /// Between the thighs. Rigs agree on this point better than on where the hips' joint is.
    pub fn pelvis(&self) -> Vec3 {
        self.middle(HumanBone::LeftUpperLeg)
    }

    /// The direction from the pelvis to between the arms.
    pub fn up(&self) -> Vec3 {
        (self.middle(HumanBone::LeftUpperArm) - self.pelvis()).normalize_or(Vec3::Y)
    }

    /// The direction from the right limbs to the left.
    pub fn left(&self) -> Vec3 {
        let pairs = [HumanBone::LeftUpperLeg, HumanBone::LeftUpperArm].map(|bone| self.pair(bone));
        pairs.iter().map(|[left, right]| left - right).sum::<Vec3>().normalize_or(Vec3::X)
    }

    /// The direction from between the ankles to the pelvis.
    pub fn up_the_legs(&self) -> Vec3 {
        (self.pelvis() - self.middle(HumanBone::LeftFoot)).normalize_or_zero()
    }

    pub fn leg_length(&self) -> f32 {
        let [thigh, shin, foot] = [HumanBone::LeftUpperLeg, HumanBone::LeftLowerLeg, HumanBone::LeftFoot]
            .map(|bone| self.pair(bone));
        (0..2).map(|side| thigh[side].distance(shin[side]) + shin[side].distance(foot[side])).sum::<f32>()
            / 2.0
    }

    /// How high along `up` the lowest bone's joint is.
    pub fn lowest(&self, up: Vec3) -> f32 {
        self.humanoid.iter().map(|(_, joint)| self.joint_position(joint).dot(up)).fold(f32::MAX, f32::min)
    }

    /// The pelvis, the point between the arms, and the head: what a body lies on.
    pub fn trunk_points(&self) -> [Vec3; 3] {
        let shoulders = self.middle(HumanBone::LeftUpperArm);
        [self.pelvis(), shoulders, self.position(HumanBone::Head).unwrap_or(shoulders)]
    }

    pub fn has_toes(&self) -> bool {
        self.humanoid.joint(HumanBone::LeftToes).is_some()
    }

    /// How high along `up` the lower ankle is, and the lower toe joint. Without toes, the second is the first.
    pub fn foot_heights(&self, up: Vec3) -> [f32; 2] {
        let lowest = |bone: HumanBone| {
            Side::BOTH.iter().filter_map(|&side| Some(self.position(bone.on(side))?.dot(up))).reduce(f32::min)
        };
        let ankle = lowest(HumanBone::LeftFoot).unwrap_or(0.0);
        [ankle, lowest(HumanBone::LeftToes).unwrap_or(ankle)]
    }
}

/// The rotation that takes +y to `up`, and +x as near to `left` as it can.
pub(super) fn basis(up: Vec3, left: Vec3) -> Quat {
    let ahead = left.cross(up).try_normalize().unwrap_or_else(|| up.any_orthonormal_vector());
    Quat::from_mat3(&Mat3::from_cols(up.cross(ahead), up, ahead)).normalize()
}

/// The signed coordinate axis that is nearest to a direction.
pub(super) fn nearest_axis(direction: Vec3) -> Vec3 {
    let axis = direction.abs().max_position();
    Vec3::AXES[axis] * 1f32.copysign(direction[axis])
}

/// `orientation`, turned the shortest way until it takes `standard` to `direction`. Both are of unit length.
pub(super) fn aimed(orientation: Quat, standard: Vec3, direction: Option<Vec3>) -> Quat {
    let Some(direction) = direction else { return orientation };
    (Quat::from_rotation_arc((orientation * standard).normalize_or(standard), direction) * orientation)
        .normalize()
}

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

/// Where an arm points in the standard body.
pub(super) fn outwards(side: Side) -> Vec3 {
    if side == Side::Left { Vec3::X } else { Vec3::NEG_X }
}
