//! An instance's IK targets.

use super::controls::Controls;
use super::state::Instance;
use crate::error::{Result, ensure};
use crate::handle::{JointId, Key};
use crate::pose::{Constraint, Goal};
use glam::Vec3;
use std::mem::discriminant;

impl Instance {
    /// Turns the first two joints of a `chain`, each an ancestor of the next, so that the third reaches
    /// `target` with the middle one towards `pole`. Both are in world space. Out of reach, the limb
    /// stretches out. `weight` runs from 0, which turns it off, to 1.
    pub fn set_two_bone_ik(
        &mut self,
        chain: [impl Key<JointId>; 3],
        target: Vec3,
        pole: Vec3,
        weight: f32,
    ) -> Result<&mut Self> {
        let [root, middle, joint] = chain.map(|joint| self.model.joints().find(joint));
        let (root, middle, joint) = (root?, middle?, joint?);
        let mut above = self.model.asset().skeleton.ancestors(joint);
        let is_chain = above.any(|ancestor| ancestor == middle) && above.any(|ancestor| ancestor == root);
        drop(above);
        ensure!(
            is_chain && pole.is_finite(),
            "each joint of an IK chain must be an ancestor of the next, and its pole finite"
        );
        self.constrain(Constraint { joint, goal: Goal::TwoBone { root, middle, pole }, target, weight })
    }

    /// Turns a joint so that `forward`, a direction in its own space, points at the world-space `target`.
    /// `weight` runs from 0, which turns it off, to 1.
    pub fn set_look_at(
        &mut self,
        joint: impl Key<JointId>,
        forward: Vec3,
        target: Vec3,
        weight: f32,
    ) -> Result<&mut Self> {
        ensure!(forward.try_normalize().is_some(), "the forward direction is zero or not finite");
        self.constrain(Constraint {
            joint: self.model.joints().find(joint)?,
            goal: Goal::LookAt { forward },
            target,
            weight,
        })
    }

    fn constrain(&mut self, new: Constraint) -> Result<&mut Self> {
        ensure!(new.target.is_finite() && new.weight.is_finite(), "the IK target or weight is not finite");
        Ok(self.control(|Controls { constraints, .. }| {
            constraints
                .retain(|old| old.joint != new.joint || discriminant(&old.goal) != discriminant(&new.goal));
            // Parents first, so that a hand reaches from where the turned chest has put its shoulder.
            let order = |constraint: &Constraint| match constraint.goal {
                Goal::TwoBone { root, .. } => (root, 0),
                Goal::LookAt { .. } => (constraint.joint, 1),
            };
            if new.weight > 0.0 {
                constraints.insert(constraints.partition_point(|old| order(old) < order(&new)), new);
            }
        }))
    }
}
