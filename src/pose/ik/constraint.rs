//! What IK is asked to do, and in which order.

use super::look_at::LookAt;
use crate::handle::JointId;
use crate::pose::rig::JointSet;
use glam::Vec3;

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
    LookAt(LookAt),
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
            constraints.insert(index, self);
            first_change = first_change.min(index);
        }
        first_change
    }
}
