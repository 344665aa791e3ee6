//! An instance's IK targets.

use super::state::Instance;
use crate::error::{Result, ensure};
use crate::handle::{JointId, Key};
use crate::pose::{Constraint, Goal, Outdated};
use glam::Vec3;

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
        let [root, middle, tip] = chain;
        let root = self.model.joints().find(root)?;
        let middle = self.model.joints().find(middle)?;
        let tip = self.model.joints().find(tip)?;
        let skeleton = &self.model.asset().skeleton;
        ensure!(
            skeleton.is_ancestor(root, middle) && skeleton.is_ancestor(middle, tip) && pole.is_finite(),
            "each joint of an IK chain must be an ancestor of the next, and its pole finite"
        );
        self.constrain(Constraint { joint: tip, goal: Goal::TwoBone { root, middle, pole }, target, weight })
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
        let joint = self.model.joints().find(joint)?;
        self.constrain(Constraint { joint, goal: Goal::LookAt { forward }, target, weight })
    }

    fn constrain(&mut self, new: Constraint) -> Result<&mut Self> {
        ensure!(new.target.is_finite() && new.weight.is_finite(), "the IK target or weight is not finite");
        let first_change = new.insert_into(&mut self.recipe.controls_mut().constraints);
        Ok(self.part_of_pose_changed(Outdated::Constraints(first_change)))
    }
}
