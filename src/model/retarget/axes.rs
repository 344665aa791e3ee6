//! Measures each bone's orientation in a rig's reference pose, from where its joints are.

use super::body::{Body, aimed, angle_about, basis, nearest_axis};
use crate::handle::JointId;
use crate::model::humanoid::bone::{BONE_COUNT, FINGER_COUNT, HumanBone, Side};
use glam::{Quat, Vec3};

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
