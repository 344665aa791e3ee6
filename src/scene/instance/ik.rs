//! An instance's IK targets, and its feet on the ground.

use super::instance::Instance;
use crate::anim::{rotation_of, unit_rotation};
use crate::error::{Result, ensure};
use crate::handle::{JointId, Key};
use crate::pose::{Constraint, Goal, Ground, Look, LookAt, Outdated, PoseSource, TwoBoneIk};
use glam::{Mat3A, Vec3};

impl Instance {
    /// Turns the first two joints of a `chain`, each an ancestor of the next, so that the third reaches
    /// `target` with the middle one towards `pole`. Both are in world space. Out of reach, the limb
    /// stretches out. `weight` runs from 0, which turns it off, to 1.
    pub fn set_two_bone_ik(
        &mut self,
        chain: [impl Key<JointId>; 3],
        options: TwoBoneIk,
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
        let TwoBoneIk { end_rotation, softness } = options;
        ensure!((0.0..=1.0).contains(&softness), "the softness is {softness}, and must be 0 to 1");
        ensure!(end_rotation.is_none_or(|rotation| rotation.is_finite()), "the end rotation is not finite");

        let end_rotation = end_rotation.map(|rotation| {
            // The solver points the joint's own y and z, which a mirror may have turned against those of its frame.
            let Mat3A { y_axis, z_axis, .. } = self.model.frame(tip).inverse();
            (unit_rotation(rotation.into())
                * rotation_of(&Mat3A::from_cols(y_axis.cross(z_axis), y_axis, z_axis)))
            .to_array()
        });
        let goal = Goal::TwoBone { middle, pole, softness, end_rotation };
        self.constrain(Constraint { top: root, joint: tip, goal, target, weight })
    }

    /// Bends all the joints from `root` down to its descendant `tip`, so that the tip reaches the world-space
    /// `target`. Out of reach, the chain stretches out. `weight` runs from 0, which turns it off, to 1.
    pub fn set_chain_ik(
        &mut self,
        root: impl Key<JointId>,
        tip: impl Key<JointId>,
        target: Vec3,
        weight: f32,
    ) -> Result<&mut Self> {
        let root = self.model.joints().find(root)?;
        let tip = self.model.joints().find(tip)?;
        ensure!(
            self.model.asset().skeleton.is_ancestor(root, tip),
            "the root of an IK chain must be an ancestor of its tip"
        );
        self.constrain(Constraint { top: root, joint: tip, goal: Goal::Chain, target, weight })
    }

    /// Turns a joint by the shortest arc so that `forward`, a direction in its frame, points at the world-space
    /// `target`. `weight` runs from 0, which turns it off, to 1.
    pub fn set_aim(
        &mut self,
        joint: impl Key<JointId>,
        forward: Vec3,
        target: Vec3,
        weight: f32,
    ) -> Result<&mut Self> {
        ensure!(forward.try_normalize().is_some(), "the forward direction is zero or not finite");
        let joint = self.model.joints().find(joint)?;
        self.constrain(Constraint {
            top: joint,
            joint,
            goal: Goal::Aim { forward: self.model.frame(joint) * forward },
            target,
            weight,
        })
    }

    /// Turns a head to a world-space `target`. It does not roll, stays within limits, and shares the turn with the joints above it.
    /// `weight` runs from 0, which turns it off, to 1.
    pub fn set_look_at(
        &mut self,
        joint: impl Key<JointId>,
        look: LookAt,
        target: Vec3,
        weight: f32,
    ) -> Result<&mut Self> {
        ensure!(look.max_yaw >= 0.0 && look.max_pitch >= 0.0, "the limits of a look-at must be 0 or more");

        let joint = self.model.joints().find(joint)?;
        let given = look.axes.map(|axes| axes.map(|axis| self.model.frame(joint) * axis));
        let [forward, up] = given.unwrap_or_else(|| self.model.forward_and_up(joint));
        let has_side = forward.normalize_or_zero().cross(up.normalize_or_zero()).try_normalize().is_some();
        ensure!(has_side, "the forward and up directions must be finite, and not parallel");

        let skeleton = &self.model.asset().skeleton;
        let longest = skeleton.depths[joint.index()] + 1;
        let length = look.chain_length;
        ensure!(
            (1..=longest).contains(&length),
            "the chain's length is {length}, and must be 1 to {longest}"
        );
        let top = skeleton.ancestors(joint).take(length as usize - 1).last().unwrap_or(joint);
        self.constrain(Constraint {
            top,
            joint,
            goal: Goal::LookAt(Look {
                forward,
                up,
                has_axes_of_rig: look.axes.is_none(),
                // A playback stores only finite numbers.
                max_yaw: look.max_yaw.min(f32::MAX),
                max_pitch: look.max_pitch.min(f32::MAX),
            }),
            target,
            weight,
        })
    }

    /// Puts a humanoid's feet on the ground that `ground_under` finds above or below a world-space point. Call it in every
    /// frame, after the scene's step and after moving the instance.
    ///
    /// The hips and legs are set so that a foot which has landed stays where it is, and all else moves smoothly, even if the
    /// instance jumps from stair to stair. `weight` runs from 0, which turns it off, to 1.
    ///
    /// Soles are measured from the skin, and each call asks for the ground under 8 to 16 points. A foot that would land with its
    /// ball in the air steps onto that tread or off it, and at a ledge it keeps to the body's side. A boot that is longer than a
    /// tread goes down on its heel, and a sprint whose stride spans many stairs draws a foot up to the hips.
    pub fn plant_feet(
        &mut self,
        mut ground_under: impl FnMut(Vec3) -> Option<Ground>,
        weight: f32,
    ) -> Result<&mut Self> {
        ensure!(weight.is_finite(), "the weight of planting is not finite");
        self.model().legs()?;
        let mut planter = self.extras_mut().planter.take().unwrap_or_default();
        self.recipe.controls_mut().planting.clear();
        if weight > 0.0 && self.world.inverse().is_finite() {
            let source = PoseSource { recipe: &self.recipe, world: &self.world };
            planter.advance(&self.model.rig(), self.model().legs()?, source, self.synced, &mut ground_under);
            planter.write_offsets(weight.min(1.0), &mut self.recipe.controls_mut().planting);
        } else {
            planter.restart();
        }
        self.extras_mut().planter = Some(planter);
        Ok(self.pose_changed())
    }

    fn constrain(&mut self, new: Constraint) -> Result<&mut Self> {
        ensure!(new.target.is_finite() && new.weight.is_finite(), "the IK target or weight is not finite");
        let first_change = new.insert_into(&mut self.recipe.controls_mut().constraints);
        Ok(self.part_of_pose_changed(Outdated::Constraints(first_change)))
    }
}
