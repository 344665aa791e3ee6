//! A humanoid in one pose, and what can be measured on it.

use crate::anim::{Skeleton, Transform, rotation_of};
use crate::handle::JointId;
use crate::model::humanoid::bone::{HumanBone, Side};
use crate::model::humanoid::map::Humanoid;
use glam::{Affine3A, Mat3, Quat, Vec3};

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

/// The angle about `axis` that takes `from` nearest to `to`.
pub(super) fn angle_about(axis: Vec3, from: Vec3, to: Vec3) -> f32 {
    let from = from.reject_from_normalized(axis);
    from.cross(to).dot(axis).atan2(from.dot(to))
}
