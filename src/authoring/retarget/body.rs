//! A humanoid in one pose, and what can be measured on it: its chains, and the orientation of each bone.

use crate::anim::{Skeleton, Transform, rotation_of};
use crate::handle::JointId;
use crate::model::{BONE_COUNT, FINGER_COUNT, HumanBone, Humanoid, Side};
use glam::{Affine3A, Mat3, Quat, Vec3};

/// Two bones of a humanoid have no more than this many joints between them.
const MOST_JOINTS_BETWEEN: usize = 32;
const SPINE: [HumanBone; 4] = [HumanBone::Hips, HumanBone::Spine, HumanBone::Chest, HumanBone::UpperChest];
/// A back within this cosine of an axis stands upright, and its lean belongs to the character.
const UPRIGHT_COSINE: f32 = 0.94;
/// Legs within this cosine of the back's line are standing.
const STANDING_COSINE: f32 = 0.85;
/// Between these angles a bent elbow or knee goes from saying nothing about its limb's roll to deciding it.
const SLIGHT_BEND: f32 = 0.25;
const CLEAR_BEND: f32 = 0.5;
/// Toes say where a foot points if this much of the way to them leads ahead.
const LEAST_TOE_LEAD: f32 = 0.3;
/// A bend rolls its limb by no more than this many radians.
const WIDEST_ROLL: f32 = 2.0;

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
fn angle_about(axis: Vec3, from: Vec3, to: Vec3) -> f32 {
    let from = from.reject_from_normalized(axis);
    from.cross(to).dot(axis).atan2(from.dot(to))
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

/// What turns the rotation of a joint into the orientation of its bone.
pub(super) struct Axes<'a> {
    pub reference: Body<'a>,
    /// The orientation of the trunk in the reference pose.
    pub trunk: Quat,
    orientations: [Quat; BONE_COUNT],
}

/// Where an arm points in the standard body.
pub(super) fn outwards(side: Side) -> Vec3 {
    if side == Side::Left { Vec3::X } else { Vec3::NEG_X }
}

impl<'a> Axes<'a> {
    /// Only a model that `has_mesh` is trusted to stand with its feet flat.
    pub fn measure(reference: Body<'a>, has_mesh: bool) -> Self {
        let axis = nearest_axis(reference.up());
        let up = if axis.dot(reference.up()) > UPRIGHT_COSINE { axis } else { reference.up() };
        let trunk = basis(up, reference.left());
        let has_flat_feet = has_mesh && reference.up_the_legs().dot(up) > STANDING_COSINE;

        let mut axes = Self { reference, trunk, orientations: [trunk; BONE_COUNT] };
        for side in Side::BOTH {
            axes.measure_leg(side, has_flat_feet);
            axes.measure_arm(side);
        }
        axes
    }

    /// A bone's orientation in the reference pose.
    pub fn of(&self, bone: HumanBone) -> Quat {
        self.orientations[bone as usize]
    }

    /// The rotation which, after that of `joint`, gives the orientation of a bone that `joint` turns with.
    pub fn offset(&self, joint: JointId, in_reference: Quat) -> Quat {
        self.reference.joint_rotation(joint).inverse() * in_reference
    }

    fn measure_leg(&mut self, side: Side, is_flat: bool) {
        use HumanBone::{LeftFoot, LeftLowerLeg, LeftToes, LeftUpperLeg};
        let [thigh, shin, foot, toes] =
            [LeftUpperLeg, LeftLowerLeg, LeftFoot, LeftToes].map(|bone| bone.on(side));
        self.measure_limb([thigh, shin, foot], Vec3::NEG_Y, Vec3::NEG_Z);

        let mut orientation = if is_flat { self.trunk } else { self.of(shin) };
        let up = orientation * Vec3::Y;
        let level = self.reference.direction(foot, toes).map(|to_toes| to_toes.reject_from_normalized(up));
        if let Some(level) = level.filter(|level| level.dot(orientation * Vec3::Z) > LEAST_TOE_LEAD) {
            orientation = aimed(orientation, Vec3::Z, level.try_normalize());
        }
        self.orientations[foot as usize] = orientation;
        self.orientations[toes as usize] = orientation;
    }

    fn measure_arm(&mut self, side: Side) {
        let [upper, lower, hand] =
            [HumanBone::LeftUpperArm, HumanBone::LeftLowerArm, HumanBone::LeftHand].map(|bone| bone.on(side));
        self.measure_limb([upper, lower, hand], outwards(side), Vec3::Z);
        self.orientations[hand as usize] = self.palm(side).unwrap_or(self.of(lower));

        for finger in 0..FINGER_COUNT {
            let standard = if finger == 0 { (outwards(side) + Vec3::Z).normalize() } else { outwards(side) };
            let bones = HumanBone::of_finger(side, finger);
            let mut orientation = self.of(hand);
            for (index, &bone) in bones.iter().enumerate() {
                let direction = bones.get(index + 1).and_then(|&next| self.reference.direction(bone, next));
                orientation = aimed(orientation, standard, direction);
                self.orientations[bone as usize] = orientation;
            }
        }
    }

    /// In the standard body the limb points along `standard`, and its lower bone bends towards `flexed`.
    fn measure_limb(&mut self, [upper, lower, end]: [HumanBone; 3], standard: Vec3, flexed: Vec3) {
        let upper_direction = self.reference.direction(upper, lower);
        let lower_direction = self.reference.direction(lower, end).or_else(|| self.towards_children(lower));
        let mut orientation = aimed(self.trunk, standard, upper_direction);

        if let Some((axis, bent)) = upper_direction.zip(lower_direction) {
            let certainty =
                ((axis.angle_between(bent) - SLIGHT_BEND) / (CLEAR_BEND - SLIGHT_BEND)).clamp(0.0, 1.0);
            let roll = angle_about(axis, orientation * flexed, bent);
            // A knee that bends backwards is a bird's, and is no thigh turned round.
            if roll.abs() < WIDEST_ROLL {
                orientation = Quat::from_axis_angle(axis, certainty * roll) * orientation;
            }
        }
        self.orientations[upper as usize] = orientation;
        self.orientations[lower as usize] = aimed(orientation, standard, lower_direction);
    }

    /// The direction of a forearm that has no hand.
    fn towards_children(&self, bone: HumanBone) -> Option<Vec3> {
        let body = &self.reference;
        let joint = body.humanoid.joint(bone)?;
        let children =
            body.skeleton.joint_ids().filter(|child| body.skeleton.parents[child.index()] == Some(joint));
        children
            .map(|child| body.joint_position(child) - body.joint_position(joint))
            .sum::<Vec3>()
            .try_normalize()
    }

    /// The orientation of a hand, from the knuckles of at least two fingers.
    fn palm(&self, side: Side) -> Option<Quat> {
        let knuckle = |finger: usize| self.reference.position(HumanBone::of_finger(side, finger)[0]);
        let knuckles: Vec<Vec3> = (1..FINGER_COUNT).filter_map(knuckle).collect();
        let [first, .., last] = knuckles[..] else { return None };

        let wrist = self.reference.position(HumanBone::LeftHand.on(side))?;
        let left = (first.midpoint(last) - wrist).try_normalize()? * outwards(side).x;
        Some(basis((first - last).cross(left).try_normalize()?, left))
    }
}
