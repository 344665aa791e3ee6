//! Two-bone and look-at inverse kinematics. Both work in model space, turn local rotations, and walk no
//! joints but their own and the ancestors of those.

use super::joint_path::{JointPath, Locals};
use super::rig::JointSet;
use crate::anim::Skeleton;
use crate::handle::JointId;
use glam::{Affine3A, Mat3A, Quat, Vec3};

/// A length below this share of another counts as none beside it.
const NEGLIGIBLE_SHARE: f32 = 1e-4;

/// The roll of a limb fades in until its bend is this share of the lower bone.
const FULL_ROLL_BEND: f32 = 0.05;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Goal {
    /// `joint` is the tip; the middle joint bends towards `pole`.
    TwoBone { root: JointId, middle: JointId, pole: Vec3 },
    /// `forward` is in the joint's own space.
    LookAt { forward: Vec3 },
}

/// The target and the pole are in world space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Constraint {
    pub joint: JointId,
    pub goal: Goal,
    pub target: Vec3,
    pub weight: f32,
}

impl Constraint {
    /// The highest joint that it turns. It moves no joint with a lower index.
    #[inline]
    pub fn top_joint(&self) -> JointId {
        match self.goal {
            Goal::TwoBone { root, .. } => root,
            Goal::LookAt { .. } => self.joint,
        }
    }

    /// The joints that it turns; a look-at names its one joint twice.
    pub fn turned_joints(&self) -> [JointId; 2] {
        match self.goal {
            Goal::TwoBone { root, middle, .. } => [root, middle],
            Goal::LookAt { .. } => [self.joint; 2],
        }
    }

    /// Whether it does the same to `joints` when all others are at rest. A look-at that lies outside them moves none.
    #[inline]
    pub fn can_be_solved_on(&self, joints: &JointSet) -> bool {
        self.is_look_at() || joints.includes[self.joint.index()]
    }

    #[inline]
    fn is_look_at(&self) -> bool {
        matches!(self.goal, Goal::LookAt { .. })
    }

    /// Parents first, so that a hand reaches from where the turned chest has put its shoulder.
    #[inline]
    fn precedes(&self, other: &Self) -> bool {
        (self.top_joint(), self.is_look_at()) < (other.top_joint(), other.is_look_at())
    }

    /// Takes the place of any constraint of its kind on its joint; with no weight it only removes that.
    /// Returns the first index at which the list has changed, or else its length.
    #[inline]
    pub fn insert_into(self, constraints: &mut Vec<Self>) -> usize {
        let mut first_change = constraints.len();
        let is_replaced = |old: &Self| old.joint == self.joint && old.is_look_at() == self.is_look_at();
        if let Some(index) = constraints.iter().position(is_replaced) {
            constraints.remove(index);
            first_change = index;
        }
        if self.weight > 0.0 {
            let index = constraints.partition_point(|old| old.precedes(&self));
            constraints.insert(index, self);
            first_change = first_change.min(index);
        }
        first_change
    }
}

/// The rotation that a joint had before a constraint turned it.
#[derive(Clone, Copy)]
pub(crate) struct SavedRotation {
    pub joint: JointId,
    pub rotation: Quat,
}

/// Solves constraints on one pose.
pub(crate) struct Solver<'a, L> {
    pub skeleton: &'a Skeleton,
    pub locals: &'a mut L,
    pub path: &'a mut JointPath,
}

impl<L: Locals> Solver<'_, L> {
    /// Applies a constraint, and returns the rotations that undo it.
    pub fn apply(&mut self, constraint: &Constraint, world_to_model: &Affine3A) -> [SavedRotation; 2] {
        let saved = constraint
            .turned_joints()
            .map(|joint| SavedRotation { joint, rotation: self.locals.local(joint).rotation });

        let target = world_to_model.transform_point3(constraint.target);
        match constraint.goal {
            Goal::TwoBone { root, middle, pole } => {
                self.reach(root, middle, constraint.joint, target, world_to_model.transform_point3(pole));
            }
            Goal::LookAt { forward } => self.look_at(constraint.joint, forward, target),
        }

        if constraint.weight < 1.0 {
            let turned_count = if constraint.is_look_at() { 1 } else { 2 };
            for before in &saved[..turned_count] {
                let solved = self.locals.local(before.joint).rotation;
                self.set_rotation(before.joint, before.rotation.slerp(solved, constraint.weight));
            }
        }
        saved
    }

    pub fn set_rotation(&mut self, joint: JointId, rotation: Quat) {
        self.locals.set_rotation(joint, rotation);
        self.path.forget(self.skeleton, joint);
    }

    pub fn in_model(&mut self, joint: JointId) -> Affine3A {
        self.path.in_model(self.skeleton, self.locals, joint)
    }

    fn position(&mut self, joint: JointId) -> Vec3 {
        self.in_model(joint).translation.into()
    }

    fn look_at(&mut self, joint: JointId, forward: Vec3, target: Vec3) {
        let in_model = self.in_model(joint);
        let to_parent = self.model_to_parent(joint);
        self.turn(
            joint,
            &to_parent,
            in_model.transform_vector3(forward),
            target - Vec3::from(in_model.translation),
        );
    }

    fn reach(&mut self, root: JointId, middle: JointId, tip: JointId, target: Vec3, pole: Vec3) {
        let start = self.position(root);
        let upper = self.position(middle) - start;
        let lower = self.position(tip) - self.position(middle);
        let Some(limb) = Limb::solve(upper, lower, target - start, pole - start) else { return };

        let to_parent = self.model_to_parent(root);
        self.turn(root, &to_parent, upper, limb.upper);

        // Rolls the upper bone so that the middle joint keeps bending about its own hinge.
        let axis = limb.upper.normalize_or_zero();
        let bend = (self.position(tip) - self.position(middle)).reject_from_normalized(axis);
        let bend_share = bend.length() / lower.length();
        if bend_share > NEGLIGIBLE_SHARE && bend_share.is_finite() {
            let wanted = axis.cross(limb.hinge);
            let full_roll = axis.dot(bend.cross(wanted)).atan2(bend.dot(wanted));
            let roll = full_roll * (bend_share / FULL_ROLL_BEND).min(1.0);
            // In two halves, since the shortest arc of a half turn has no fixed axis.
            let half = Quat::from_axis_angle(axis, roll / 2.0);
            let halfway = half * bend;
            self.turn(root, &to_parent, bend, halfway);
            self.turn(root, &to_parent, halfway, half * halfway);
        }

        let tip_position = self.position(tip);
        let middle_position = self.position(middle);
        let to_parent = self.model_to_parent(middle);
        self.turn(middle, &to_parent, tip_position - middle_position, start + limb.span - middle_position);
    }

    /// Takes directions from model space to that of a joint's parent.
    fn model_to_parent(&mut self, joint: JointId) -> Mat3A {
        let parent = self.skeleton.parents[joint.index()];
        parent.map_or(Mat3A::IDENTITY, |parent| self.in_model(parent).matrix3.inverse())
    }

    /// Turns a joint by the shortest arc that takes one model-space direction to another.
    fn turn(&mut self, joint: JointId, to_parent: &Mat3A, from: Vec3, to: Vec3) {
        if let Some(from) = (to_parent * from).try_normalize()
            && let Some(to) = (to_parent * to).try_normalize()
        {
            let turned = shortest_arc(from, to) * self.locals.local(joint).rotation;
            self.set_rotation(joint, turned.normalize());
        }
    }
}

/// Where two bones lie once they reach for a target.
struct Limb {
    /// From the root to the middle joint.
    upper: Vec3,
    /// From the root to the tip.
    span: Vec3,
    /// The axis about which the limb bends.
    hinge: Vec3,
}

impl Limb {
    /// The target and the pole are relative to the root. `None` if the limb has no direction or no finite size.
    fn solve(upper: Vec3, lower: Vec3, target: Vec3, pole: Vec3) -> Option<Self> {
        let upper_length = upper.length();
        let lower_length = lower.length();
        let full_length = upper_length + lower_length;
        if !full_length.is_finite() {
            return None;
        }

        let ahead = target.try_normalize().or_else(|| (upper + lower).try_normalize())?;
        let sideways_part = |direction: Vec3| {
            let part = direction.reject_from_normalized(ahead);
            (part.length() > NEGLIGIBLE_SHARE * direction.length()).then_some(part)
        };
        let side = sideways_part(pole).or_else(|| sideways_part(upper));
        let side = side.unwrap_or_else(|| ahead.any_orthonormal_vector()).normalize();

        // The law of cosines. Limiting the distance leaves the limb stretched out, or folded.
        let folded_length = (upper_length - lower_length).abs().max(1e-6 * full_length);
        let distance = target.length().min(full_length).max(folded_length);
        let mut along = 0.0;
        if distance > NEGLIGIBLE_SHARE * full_length {
            along = (distance.powi(2) + upper_length.powi(2) - lower_length.powi(2)) / (2.0 * distance);
        }
        let mut height = 0.0;
        if distance < full_length {
            height = (upper_length.powi(2) - along.powi(2)).max(0.0).sqrt();
        }
        Some(Self { upper: ahead * along + side * height, span: ahead * distance, hinge: side.cross(ahead) })
    }
}

/// The turn between two unit vectors, as a quaternion of any length. Unlike `Quat::from_rotation_arc`, this
/// does not round small turns to none.
fn shortest_arc(from: Vec3, to: Vec3) -> Quat {
    // tan(θ/2) is both sin θ / (1 + cos θ) and (1 - cos θ) / sin θ. Each form is used where it does not cancel.
    let sine = from.cross(to);
    let cosine = from.dot(to);
    if cosine >= 0.0 {
        return Quat::from_vec4(sine.extend(1.0 + cosine));
    }
    let axis = sine.normalize_or(from.any_orthonormal_vector());
    Quat::from_vec4((axis * (1.0 - cosine)).extend(sine.length()))
}
