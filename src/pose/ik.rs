//! Two-bone and look-at inverse kinematics. Both turn local rotations, and work in model space.

use crate::anim::{Skeleton, Transform};
use crate::handle::JointId;
use glam::{Affine3A, Quat, Vec3};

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

/// A pose in both of its forms, kept in step.
pub(crate) struct Solver<'a> {
    pub skeleton: &'a Skeleton,
    pub locals: &'a mut [Transform],
    pub joints: &'a mut Vec<Affine3A>,
}

impl Solver<'_> {
    pub fn apply(&mut self, constraint: &Constraint, world_to_model: &Affine3A) {
        let (joint, target) = (constraint.joint, world_to_model.transform_point3(constraint.target));
        let turned = match constraint.goal {
            Goal::TwoBone { root, middle, .. } => [root, middle],
            Goal::LookAt { .. } => [joint; 2],
        };
        let before = turned.map(|joint| self.locals[joint.index()].rotation);
        match constraint.goal {
            Goal::TwoBone { root, middle, pole } => {
                self.reach([root, middle, joint], target, world_to_model.transform_point3(pole))
            }
            Goal::LookAt { forward } => {
                self.aim(
                    joint,
                    self.joints[joint.index()].transform_vector3(forward),
                    target - self.position(joint),
                );
            }
        }
        if constraint.weight < 1.0 {
            let after = turned.map(|joint| self.locals[joint.index()].rotation);
            (0..2).for_each(|i| {
                self.locals[turned[i].index()].rotation = before[i].slerp(after[i], constraint.weight)
            });
            self.skeleton.to_model_space(self.locals, self.joints);
        }
    }

    fn position(&self, joint: JointId) -> Vec3 {
        self.joints[joint.index()].translation.into()
    }

    fn reach(&mut self, [root, middle, tip]: [JointId; 3], target: Vec3, pole: Vec3) {
        let start = self.position(root);
        let (upper, lower) = (self.position(middle) - start, self.position(tip) - self.position(middle));
        let (a, b) = (upper.length(), lower.length());
        let Some(ahead) = (target - start).try_normalize().or((upper + lower).try_normalize()) else {
            return;
        };
        let aside = |direction: Vec3| {
            Some(direction.reject_from_normalized(ahead))
                .filter(|aside| aside.length() > 1e-4 * direction.length())
        };
        let side = aside(pole - start).or(aside(upper)).unwrap_or(ahead.any_orthonormal_vector()).normalize();

        // The law of cosines. Clamping the distance leaves the limb stretched out, or folded.
        let distance = start.distance(target).clamp((a - b).abs(), a + b).max(1e-6 * (a + b));
        let along = if distance > 1e-4 * (a + b) {
            (distance * distance + a * a - b * b) / (2.0 * distance)
        } else {
            0.0
        };
        let height = if distance < a + b { (a * a - along * along).max(0.0).sqrt() } else { 0.0 };
        let new_upper = ahead * along + side * height;
        self.aim(root, upper, new_upper);

        // Rolls the upper bone so that the middle joint keeps bending about its own hinge.
        let axis = new_upper.normalize_or_zero();
        let bend = (self.position(tip) - self.position(middle)).reject_from_normalized(axis);
        let wanted = axis.cross(side.cross(ahead));
        let roll = axis.dot(bend.cross(wanted)).atan2(bend.dot(wanted)) * (20.0 * bend.length() / b).min(1.0);
        let half = Quat::from_axis_angle(axis, roll / 2.0);
        if b > 0.0 && bend.length() > 1e-4 * b {
            // In two halves, since the shortest arc of a half turn has no fixed axis.
            self.aim(root, bend, half * bend);
            self.aim(root, half * bend, half * half * bend);
        }
        self.aim(
            middle,
            self.position(tip) - self.position(middle),
            start + ahead * distance - self.position(middle),
        );
    }

    /// Turns a joint by the shortest arc that takes one model-space direction to another.
    fn aim(&mut self, joint: JointId, from: Vec3, to: Vec3) {
        let parent = self.skeleton.parents[joint.index()]
            .map_or(Affine3A::IDENTITY, |parent| self.joints[parent.index()]);
        let in_parent = |direction: Vec3| (parent.matrix3.inverse() * direction).try_normalize();
        if let Some((from, to)) = in_parent(from).zip(in_parent(to)) {
            // Unlike `Quat::from_rotation_arc`, this does not round small turns to none.
            let (sine, cosine) = (from.cross(to), from.dot(to));
            let arc = Quat::from_axis_angle(
                sine.normalize_or(from.any_orthonormal_vector()),
                sine.length().atan2(cosine),
            );
            let rotation = &mut self.locals[joint.index()].rotation;
            *rotation = (arc * *rotation).normalize();
            self.skeleton.to_model_space(self.locals, self.joints);
        }
    }
}
