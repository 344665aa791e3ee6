//! What IK is asked to do, in which order, and by which solver.

use super::look_at::Look;
use super::solver::{Heading, Locals, Solver};
use crate::anim::Skeleton;
use crate::handle::{JointId, Renumbering};
use crate::pose::rig::JointSet;
use glam::{Affine3A, Mat3A, Quat, Vec3};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Goal {
    /// The middle joint bends towards `pole`. The rotation is a quaternion, without the alignment of one.
    TwoBone {
        middle: JointId,
        pole: Vec3,
        softness: f32,
        end_rotation: Option<[f32; 4]>,
    },
    /// All the joints above the last bend until it reaches the target.
    Chain,
    /// One joint turns by the shortest arc. `forward` is in its own space.
    Aim {
        forward: Vec3,
    },
    LookAt(Look),
}

/// Targets, poles and rotations are in world space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Constraint {
    /// The highest joint that it turns. It moves no joint with a lower index.
    pub top: JointId,
    /// The joint that reaches, or looks.
    pub joint: JointId,
    pub goal: Goal,
    pub target: Vec3,
    pub weight: f32,
}

impl Constraint {
    /// Whether it does the same to `joints` when all others are at rest. One that lies outside them moves none.
    #[inline]
    pub fn can_be_solved_on(&self, joints: &JointSet) -> bool {
        joints.includes[self.joint.index()] || !joints.includes[self.top.index()]
    }

    /// The same constraint on another skeleton; `None` if that lacks its joints, or has them in another order.
    pub fn renumbered(mut self, joints: &Renumbering<JointId>, skeleton: &Skeleton) -> Option<Self> {
        self.top = joints.get(self.top)?;
        self.joint = joints.get(self.joint)?;
        let is_whole = if let Goal::TwoBone { middle, .. } = &mut self.goal {
            *middle = joints.get(*middle)?;
            skeleton.is_ancestor(self.top, *middle) && skeleton.is_ancestor(*middle, self.joint)
        } else {
            self.top == self.joint || skeleton.is_ancestor(self.top, self.joint)
        };
        is_whole.then_some(self)
    }

    /// Takes a share of the way to the targets and the weight of `other`, if that stands for the same.
    pub fn move_towards(&mut self, other: &Self, share: f32) {
        if (self.joint, self.looks()) != (other.joint, other.looks()) {
            return;
        }
        self.target = self.target.lerp(other.target, share);
        self.weight += (other.weight - self.weight) * share;
        if let (
            Goal::TwoBone { pole, end_rotation, .. },
            Goal::TwoBone { pole: other_pole, end_rotation: other_rotation, .. },
        ) = (&mut self.goal, other.goal)
        {
            *pole = pole.lerp(other_pole, share);
            if let (Some(own), Some(other)) = (end_rotation, other_rotation) {
                *own = Quat::from_array(*own).slerp(Quat::from_array(other), share).to_array();
            }
        }
    }

    #[inline]
    fn looks(&self) -> bool {
        matches!(self.goal, Goal::Aim { .. } | Goal::LookAt(_))
    }

    /// Parents first, so that a hand reaches from where the turned chest has put its shoulder.
    #[inline]
    fn precedes(&self, other: &Self) -> bool {
        (self.top, self.looks()) < (other.top, other.looks())
    }

    /// Takes the place of any constraint that makes its joint reach, or look; with no weight it only removes that.
    /// Returns the first index at which the list has changed, or else its length.
    #[inline]
    pub fn insert_into(self, constraints: &mut Vec<Self>) -> usize {
        let mut first_change = constraints.len();
        let is_replaced = |old: &Self| old.joint == self.joint && old.looks() == self.looks();
        if let Some(index) = constraints.iter().position(is_replaced) {
            constraints.remove(index);
            first_change = index;
        }
        if self.weight > 0.0 {
            let index = constraints.partition_point(|old| old.precedes(&self));
            constraints.reserve_exact(1);
            constraints.insert(index, self);
            first_change = first_change.min(index);
        }
        first_change
    }
}

impl<L: Locals> Solver<'_, L> {
    /// Applies a constraint, and saves the rotations that undo it.
    pub fn apply(&mut self, constraint: &Constraint, world_to_model: &Affine3A) {
        let Constraint { top, joint, weight, .. } = *constraint;
        let target = world_to_model.transform_point3(constraint.target);
        let first_saved = self.memory.saved.len();
        match constraint.goal {
            Goal::TwoBone { middle, pole, softness, end_rotation } => {
                self.save(top);
                self.save(middle);
                self.reach(
                    [top, middle, joint],
                    Vec3::ZERO,
                    target,
                    world_to_model.transform_point3(pole),
                    softness,
                );
                if let Some(rotation) = end_rotation {
                    self.save(joint);
                    let axes = Heading { forward: Vec3::Z, up: Vec3::Y };
                    let wanted = world_to_model.matrix3 * Mat3A::from_quat(Quat::from_array(rotation));
                    let current = self.in_model(joint).matrix3;
                    self.orient(joint, axes.transformed(&current), axes.transformed(&wanted), 1.0);
                }
            }
            Goal::Chain => {
                self.save_chain(top, joint);
                self.bend_chain(target);
            }
            Goal::Aim { forward } => {
                self.save(joint);
                self.aim(joint, forward, target);
            }
            Goal::LookAt(look) => {
                self.save_chain(top, joint);
                self.look_at(&look, target, world_to_model.transform_vector3(Vec3::Y));
            }
        }

        if weight < 1.0 {
            for index in first_saved..self.memory.saved.len() {
                let before = self.memory.saved[index];
                let solved = self.locals.local(before.joint).rotation;
                self.set_rotation(before.joint, before.rotation.slerp(solved, weight));
            }
        }
    }
}
