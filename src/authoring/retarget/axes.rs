//! Finds how each joint's own axes lie in its bone: from a pose in which the body stands straight, or else from its motion.

use super::body::{Body, Link, aimed, basis, nearest_axis, neck_of, outwards, spine_of};
use crate::handle::JointId;
use crate::model::{FINGER_COUNT, HumanBone, Side};
use glam::{Quat, Vec3, Vec4};

/// A back within this cosine of an axis stands upright, and its lean belongs to the character.
const UPRIGHT_COSINE: f32 = 0.94;
/// Legs within this cosine of the back's line are standing.
const STANDING_COSINE: f32 = 0.85;
/// Between these angles a bent elbow or knee goes from saying nothing about its limb's roll to deciding it.
const SLIGHT_BEND: f32 = 0.25;
const CLEAR_BEND: f32 = 0.5;
/// A bend rolls its limb by no more than this many radians.
const WIDEST_ROLL: f32 = 2.0;
/// A pose in which a limb is straight counts this much for its roll, against 1 for one in which it is bent.
const STRAIGHT_WEIGHT: f32 = 1e-3;
/// Toes say where a foot points if this much of the way to them leads ahead.
pub(super) const LEAST_TOE_LEAD: f32 = 0.3;
/// The way to the toes of a standing foot slopes down by no more radians than this.
const STEEPEST_FOOT: f32 = 0.9;
/// A link of the spine points at the next one that is this share of the back's length away.
const SHORTEST_LINK: f32 = 0.15;
/// Bones within this cosine of an axis of their joints lie along it.
const ALIGNED_COSINE: f32 = 0.995;
/// In a rig whose bones do, a joint whose mean axes are within this many radians of its bone's has the bone's.
const WIDEST_HABIT: f32 = 0.6;

/// What turns the rotation of a joint into the orientation of its bone.
pub(super) struct Axes<'a> {
    pub reference: Body<'a>,
    /// The orientation of the trunk in the reference pose.
    pub trunk: Quat,
    /// For each joint, that of its bone there.
    orientations: Vec<Quat>,
}

impl<'a> Axes<'a> {
    /// From a body with its back and its head straight. Only one that `has_flesh` is trusted to stand with its feet flat.
    pub fn of_stance(reference: Body<'a>, has_flesh: bool) -> Self {
        let axis = nearest_axis(reference.up());
        let up = if axis.dot(reference.up()) > UPRIGHT_COSINE { axis } else { reference.up() };
        let has_flat_feet = has_flesh && reference.up_the_legs().dot(up) > STANDING_COSINE;

        let mut axes = Self::with_trunk(basis(up, reference.left()), reference);
        for side in Side::BOTH {
            axes.measure_leg(side, axes.trunk);
            axes.measure_standing_foot(side, has_flat_feet);
            axes.measure_arm(side, axes.trunk);
        }
        axes
    }

    /// From where the joints are in some poses, over a floor whose normal is `up`. What no place tells, such as the turn of the
    /// head, is taken to be neutral on average. The first pose becomes the reference.
    pub fn of_motion(poses: &[Body<'a>], up: Vec3) -> Self {
        let slope = foot_slope(poses, up);
        let mut sums = vec![Vec4::ZERO; poses[0].joints.len()];
        let [spine, neck] = [spine_of, neck_of].map(|chain_of| chain_of(&poses[0]));
        let of_chains = spine.iter().chain(&neck).map(|link| link.joint);
        let joints = Vec::from_iter(poses[0].humanoid.iter().map(|(_, joint)| joint).chain(of_chains));
        for pose in poses {
            let (moment, weights) = Self::of_moment(pose.clone(), &spine, &neck, slope);
            for &joint in &joints {
                let (offset, sum) = (Vec4::from(moment.offset(joint)), &mut sums[joint.index()]);
                *sum += offset * weights[joint.index()].copysign(offset.dot(*sum));
            }
        }

        let mut axes = Self::with_trunk(basis(poses[0].up(), poses[0].left()), poses[0].clone());
        for &joint in &joints {
            axes.set_offset(joint, Quat::from_vec4(sums[joint.index()].normalize_or(Vec4::W)));
        }
        if axes.has_bones_along_axes() {
            let of_arms = [HumanBone::LeftLowerArm, HumanBone::LeftHand].into_iter();
            let of_arms =
                of_arms.flat_map(|bone| Side::BOTH.map(|side| poses[0].humanoid.joint(bone.on(side))));
            for joint in of_arms.flatten().chain(neck.iter().skip(1).map(|link| link.joint)) {
                axes.drop_habit(joint);
            }
        }
        axes
    }

    fn with_trunk(trunk: Quat, reference: Body<'a>) -> Self {
        Self { orientations: vec![trunk; reference.joints.len()], reference, trunk }
    }

    /// The orientation of a joint's bone in the reference pose.
    pub fn orientation(&self, joint: JointId) -> Quat {
        self.orientations[joint.index()]
    }

    /// The rotation which, after that of a joint, gives the orientation of its bone.
    pub fn offset(&self, joint: JointId) -> Quat {
        self.offset_as(joint, joint)
    }

    /// The same for a joint that turns with the bone of `leader`.
    pub fn offset_as(&self, joint: JointId, leader: JointId) -> Quat {
        self.reference.joint_rotation(joint).inverse() * self.orientation(leader)
    }

    fn set_offset(&mut self, joint: JointId, offset: Quat) {
        self.orientations[joint.index()] = self.reference.joint_rotation(joint) * offset;
    }

    fn of(&self, bone: HumanBone) -> Quat {
        self.reference.humanoid.joint(bone).map_or(self.trunk, |joint| self.orientation(joint))
    }

    fn set(&mut self, bone: HumanBone, orientation: Quat) {
        if let Some(joint) = self.reference.humanoid.joint(bone) {
            self.orientations[joint.index()] = orientation;
        }
    }

    /// What one pose suggests, and for each joint how much that counts.
    fn of_moment(pose: Body<'a>, spine: &[Link], neck: &[Link], foot_slope: f32) -> (Self, Vec<f32>) {
        let mut axes = Self::with_trunk(basis(pose.up(), pose.left()), pose);
        let mut weights = vec![1.0; axes.orientations.len()];
        let [hips, chest] = axes.measure_spine(spine);
        for link in neck {
            axes.orientations[link.joint.index()] = chest;
        }
        for bone in [HumanBone::Jaw, HumanBone::LeftEye, HumanBone::RightEye] {
            axes.set(bone, chest);
        }

        for side in Side::BOTH {
            axes.set(HumanBone::LeftShoulder.on(side), chest);
            let bends = [axes.measure_leg(side, hips), axes.measure_arm(side, chest)];
            axes.measure_moving_foot(side, foot_slope);
            for (bone, bend) in [HumanBone::LeftUpperLeg, HumanBone::LeftUpperArm].into_iter().zip(bends) {
                if let Some(joint) = axes.reference.humanoid.joint(bone.on(side)) {
                    weights[joint.index()] = bend.max(STRAIGHT_WEIGHT);
                }
            }
        }
        (axes, weights)
    }

    /// Each link points up the back, and twists from the line of the thighs to that of the shoulders. Returns the
    /// orientations of the first and the last.
    fn measure_spine(&mut self, spine: &[Link]) -> [Quat; 2] {
        let body = &self.reference;
        let across = |bone: HumanBone| body.direction(bone.mirrored(), bone);
        let thighs = across(HumanBone::LeftUpperLeg).unwrap_or(body.left());
        let shoulders = across(HumanBone::LeftShoulder).or(across(HumanBone::LeftUpperArm)).unwrap_or(thighs);
        let top = body.position(HumanBone::Neck).unwrap_or(body.middle(HumanBone::LeftUpperArm));
        let shortest = SHORTEST_LINK * top.distance(body.pelvis());

        let places = Vec::from_iter(spine.iter().map(|link| body.joint_position(link.joint)).chain([top]));
        let mut up = body.up();
        for (index, link) in spine.iter().enumerate() {
            let mut ways = places[index + 1..].iter().map(|place| place - places[index]);
            up = ways
                .find(|way| way.length() > shortest && way.dot(body.up()) > 0.0)
                .map_or(up, Vec3::normalize);
            let left = thighs.lerp(shoulders, link.place);
            self.orientations[link.joint.index()] = aimed(basis(up, left), Vec3::X, left.try_normalize());
        }
        [spine.first(), spine.last()].map(|link| link.map_or(self.trunk, |link| self.orientation(link.joint)))
    }

    fn measure_leg(&mut self, side: Side, hips: Quat) -> f32 {
        let bones = [HumanBone::LeftUpperLeg, HumanBone::LeftLowerLeg, HumanBone::LeftFoot];
        self.measure_limb(bones.map(|bone| bone.on(side)), hips, Vec3::NEG_Y, Vec3::NEG_Z)
    }

    fn measure_standing_foot(&mut self, side: Side, is_flat: bool) {
        let [foot, toes] = [HumanBone::LeftFoot, HumanBone::LeftToes].map(|bone| bone.on(side));
        let mut orientation = if is_flat { self.trunk } else { self.of(HumanBone::LeftLowerLeg.on(side)) };
        let up = orientation * Vec3::Y;
        let level = self.reference.direction(foot, toes).map(|to_toes| to_toes.reject_from_normalized(up));
        if let Some(level) = level.filter(|level| level.dot(orientation * Vec3::Z) > LEAST_TOE_LEAD) {
            orientation = aimed(orientation, Vec3::Z, level.try_normalize());
        }
        self.set(foot, orientation);
        self.set(toes, orientation);
    }

    fn measure_moving_foot(&mut self, side: Side, slope: f32) {
        let standard = Quat::from_rotation_x(slope) * Vec3::Z;
        let shin = self.of(HumanBone::LeftLowerLeg.on(side));
        let orientation = aimed(shin, standard, self.reference.along_foot(side));
        self.set(HumanBone::LeftFoot.on(side), orientation);
        self.set(HumanBone::LeftToes.on(side), orientation);
    }

    fn measure_arm(&mut self, side: Side, chest: Quat) -> f32 {
        let [upper, lower, hand] =
            [HumanBone::LeftUpperArm, HumanBone::LeftLowerArm, HumanBone::LeftHand].map(|bone| bone.on(side));
        let bend = self.measure_limb([upper, lower, hand], chest, outwards(side), Vec3::Z);
        let palm = self.palm(side).unwrap_or(self.of(lower));
        self.set(hand, palm);

        for finger in 0..FINGER_COUNT {
            let standard = if finger == 0 { (outwards(side) + Vec3::Z).normalize() } else { outwards(side) };
            let bones = HumanBone::of_finger(side, finger);
            let mut orientation = palm;
            for (index, &bone) in bones.iter().enumerate() {
                let direction = bones.get(index + 1).and_then(|&next| self.reference.direction(bone, next));
                orientation = aimed(orientation, standard, direction);
                self.set(bone, orientation);
            }
        }
        bend
    }

    /// In the standard body the limb points along `standard`, and its lower bone bends towards `flexed`. Returns how
    /// clearly the bend shows the roll, from 0 to 1.
    fn measure_limb(
        &mut self,
        [upper, lower, end]: [HumanBone; 3],
        carrier: Quat,
        standard: Vec3,
        flexed: Vec3,
    ) -> f32 {
        let upper_direction = self.reference.direction(upper, lower);
        let lower_direction =
            self.reference.direction(lower, end).or_else(|| self.reference.towards_children(lower));
        let mut orientation = aimed(carrier, standard, upper_direction);
        let mut certainty = 0.0;
        if let Some((axis, bent)) = upper_direction.zip(lower_direction) {
            let roll = angle_about(axis, orientation * flexed, bent);
            // A knee that bends backwards is a bird's, and is no thigh turned round.
            if roll.abs() < WIDEST_ROLL {
                certainty =
                    ((axis.angle_between(bent) - SLIGHT_BEND) / (CLEAR_BEND - SLIGHT_BEND)).clamp(0.0, 1.0);
                orientation = Quat::from_axis_angle(axis, certainty * roll) * orientation;
            }
        }
        self.set(upper, orientation);
        self.set(lower, aimed(orientation, standard, lower_direction));
        certainty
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

    fn has_bones_along_axes(&self) -> bool {
        let bones = [
            (HumanBone::LeftUpperLeg, Vec3::Y),
            (HumanBone::LeftLowerLeg, Vec3::Y),
            (HumanBone::LeftUpperArm, Vec3::X),
        ];
        bones.into_iter().all(|(bone, standard)| {
            let along =
                self.reference.humanoid.joint(bone).map_or(Vec3::ZERO, |joint| self.offset(joint) * standard);
            along.abs().max_element() > ALIGNED_COSINE
        })
    }

    /// Takes the mean turn of an actor's head or wrist out of its offset.
    fn drop_habit(&mut self, joint: JointId) {
        let mean = self.offset(joint);
        let square = basis(nearest_axis(mean * Vec3::Y), nearest_axis(mean * Vec3::X));
        if square.angle_between(mean) < WIDEST_HABIT {
            self.set_offset(joint, square);
        }
    }
}

/// The angle about `axis` that takes `from` nearest to `to`.
fn angle_about(axis: Vec3, from: Vec3, to: Vec3) -> f32 {
    let from = from.reject_from_normalized(axis);
    from.cross(to).dot(axis).atan2(from.dot(to))
}

/// By how many radians the way to the toes leads down in a foot that stands, as the lower one does while it is lowest.
fn foot_slope(poses: &[Body], up: Vec3) -> f32 {
    let foot = |pose: &Body, side: Side| {
        Some((pose.position(HumanBone::LeftFoot.on(side))?.dot(up), -pose.along_foot(side)?.dot(up)))
    };
    let mut feet =
        Vec::from_iter(poses.iter().flat_map(|pose| Side::BOTH.map(|side| foot(pose, side))).flatten());
    feet.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    feet.truncate(feet.len().div_ceil(3));
    feet.sort_by(|(_, a), (_, b)| a.total_cmp(b));
    feet.get(feet.len() / 2).map_or(0.0, |(_, sine)| sine.clamp(0.0, STEEPEST_FOOT.sin()).asin())
}
