//! All joints at once: reading them, replacing them, and blending a host's in.

use super::state::Instance;
use crate::anim::{Transform, unit_rotation};
use crate::error::{Result, ensure};
use crate::pose::{BlendedJoint, Outdated, PoseSource, local_transform};
use glam::{Affine3A, Mat4};

impl Instance {
    /// Replaces the contents of `joints` with every joint in model space, as it is drawn.
    pub fn model_pose(&mut self, joints: &mut Vec<Mat4>) {
        joints.clear();
        joints.extend(self.skin_pose().joints.iter().map(|&joint| Mat4::from(joint)));
    }

    /// [`model_pose`](Self::model_pose) before IK and any ragdoll, which tells where the animation would put a foot.
    pub fn model_pose_before_ik(&mut self, joints: &mut Vec<Mat4>) {
        if !self.recipe.controls().model_pose.is_empty() {
            return self.model_pose(joints);
        }
        let rig = self.model.rig();
        joints.clear();
        for (joint, parent) in rig.skeleton.joint_ids().zip(&rig.skeleton.parents) {
            let local = local_transform(&rig, &self.recipe, joint).to_mat4();
            joints.push(parent.map_or(local, |parent| joints[parent.index()] * local));
        }
    }

    /// Takes every joint's local transform from the host's own animation system, in place of the
    /// instance's clips. Layers, single joints and IK still apply on top.
    pub fn set_local_pose(&mut self, joints: &[Transform]) -> Result<&mut Self> {
        self.check_pose(joints.len(), joints.iter().all(Transform::is_finite))?;
        self.drop_whole_pose();
        let normalized =
            joints.iter().map(|joint| Transform { rotation: unit_rotation(joint.rotation.into()), ..*joint });
        self.recipe.controls_mut().local_pose.extend(normalized);
        Ok(self)
    }

    /// Takes every joint's model-space matrix from the host. Nothing else moves the joints then.
    pub fn set_model_pose(&mut self, joints: &[Mat4]) -> Result<&mut Self> {
        self.check_pose(joints.len(), joints.iter().all(Mat4::is_finite))?;
        self.drop_whole_pose();
        self.recipe.controls_mut().model_pose.extend(joints.iter().copied().map(Affine3A::from_mat4));
        Ok(self)
    }

    /// Moves the pose, after IK, towards the host's model-space `joints`, such as those of a ragdoll.
    ///
    /// `mask` has a weight from 0 to 1 for each joint, or is empty for all. A joint whose mask is 0 is not read: it keeps
    /// its animation, and rides on its parent. The others are blended relative to their parents, so that no limb
    /// shrinks. While joints that are left out move those that are not, call this after each step of the clock.
    /// `weight` runs from 0, which turns it off, to 1.
    pub fn blend_model_pose(&mut self, joints: &[Mat4], mask: &[f32], weight: f32) -> Result<&mut Self> {
        let mask_of = |joint: usize| mask.get(joint).map_or(1.0, |share| share.clamp(0.0, 1.0));
        let is_finite = (0..joints.len()).all(|joint| mask_of(joint) == 0.0 || joints[joint].is_finite());
        self.check_pose(joints.len(), is_finite)?;
        ensure!(
            mask.is_empty() || mask.len() == joints.len(),
            "the mask has {} joints, and the pose {}",
            mask.len(),
            joints.len()
        );
        ensure!(
            mask.iter().chain([&weight]).all(|share| share.is_finite()),
            "the mask or the weight is not finite"
        );

        self.recipe.controls_mut().blended_joints.clear();
        if weight > 0.0 {
            self.add_blended_joints(joints, mask_of, weight.min(1.0));
        }
        Ok(self.part_of_pose_changed(Outdated::BlendedJoints))
    }

    fn add_blended_joints(&mut self, joints: &[Mat4], mask_of: impl Fn(usize) -> f32, weight: f32) {
        let mut blended_joints = std::mem::take(&mut self.recipe.controls_mut().blended_joints);
        let rig = self.model.rig();
        let source = PoseSource { recipe: &self.recipe, world: &self.world };
        let animated = self.queried.at_version(self.pose_version, rig.skeleton).animated_locals(&rig, source);

        // Each joint as it stands at full weight.
        let placed = &mut self.extras.get_or_insert_default().placed_joints;
        placed.clear();
        for (joint, animated) in rig.skeleton.joint_ids().zip(&animated.joints) {
            let index = joint.index();
            let parent = rig.skeleton.parents[index].map_or(Mat4::IDENTITY, |parent| placed[parent.index()]);
            if mask_of(index) == 0.0 {
                placed.push(parent * animated.to_mat4());
                continue;
            }
            placed.push(joints[index]);

            // A mirrored joint keeps the signs of its scale, or a blend would take that through zero.
            let signs = animated.scale.signum();
            let mut local = Transform::from_mat4(parent.inverse() * joints[index] * Mat4::from_scale(signs));
            local.scale *= signs;
            if local.is_finite() {
                blended_joints.push(BlendedJoint { joint, local, weight: weight * mask_of(index) });
            }
        }
        self.recipe.controls_mut().blended_joints = blended_joints;
    }

    /// Drops the host's poses, so that the clips show again.
    pub fn clear_pose(&mut self) -> &mut Self {
        self.recipe.controls_mut().blended_joints.clear();
        self.drop_whole_pose()
    }

    fn drop_whole_pose(&mut self) -> &mut Self {
        let controls = self.recipe.controls_mut();
        controls.local_pose.clear();
        controls.model_pose.clear();
        self.pose_changed()
    }

    fn check_pose(&self, given: usize, is_finite: bool) -> Result<()> {
        let count = self.model.joints().len();
        ensure!(given == count, "the pose has {given} joints, and the model has {count}");
        ensure!(is_finite, "the pose is not finite");
        Ok(())
    }
}
