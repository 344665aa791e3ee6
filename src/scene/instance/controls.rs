//! What code sets on top of the clips: joints, whole poses, blend shapes, expressions, gaze and springs.

use super::instance::Instance;
use super::queries::framed;
use crate::anim::{Transform, unit_rotation};
use crate::error::{Result, ensure};
use crate::handle::{ChannelId, ExpressionId, JointId, Key, MorphId};
use crate::model::{Faps, Model};
use crate::pose::{BlendedJoint, Outdated, PoseSource, channel_value, local_transform};
use glam::{Affine3A, Mat4, Vec3};

impl Instance {
    /// Sets a blend shape's weight, whatever the clips say. It may be below 0 or above 1. The first shape of a name
    /// stands for all that have it, since an avatar's head, teeth and lashes each have their own.
    pub fn set_morph_weight(&mut self, morph: impl Key<MorphId>, weight: f32) -> Result<&mut Self> {
        let morph = self.model.morphs().find(morph)?;
        ensure!(
            weight.is_finite(),
            "the weight of blend shape {} is not finite",
            self.model.morphs().label(morph)
        );
        Ok(self.set_namesakes(morph, Some(weight)))
    }

    /// Gives a blend shape back to the clips. The first of a name again stands for all.
    pub fn clear_morph_weight(&mut self, morph: impl Key<MorphId>) -> Result<&mut Self> {
        Ok(self.set_namesakes(self.model.morphs().find(morph)?, None))
    }

    fn set_namesakes(&mut self, morph: MorphId, weight: Option<f32>) -> &mut Self {
        let skeleton = &self.model.asset().skeleton;
        let channels = &mut self.recipe.controls_mut().channels;
        let mut is_change = false;
        for &namesake in skeleton.moved_with(&morph) {
            is_change |= channels.replace(skeleton.channels.of_shape(namesake), weight);
        }
        self.changed_if(is_change, Outdated::Channels)
    }

    /// `None` gives the channel back to the clips.
    pub(super) fn set_channel(&mut self, channel: ChannelId, value: Option<f32>) -> &mut Self {
        let is_change = self.recipe.controls_mut().channels.replace(channel, value);
        self.changed_if(is_change, Outdated::Channels)
    }

    /// Sets a frame of FAPs on a model that [has a face](crate::Model::with_face), as blend-shape weights
    /// and as offsets of its head and eye joints. Nothing deforms until it is drawn or asked for.
    pub fn set_faps(&mut self, faps: &Faps) -> Result<&mut Self> {
        let face = self.model.face()?;
        let controls = self.recipe.controls_mut();
        let mut is_change = false;
        for (channel, weight) in face.weights(faps) {
            is_change |= controls.channels.set(channel, weight);
        }
        for (joint, rotation) in face.rotations(faps) {
            is_change |= controls.joint_offsets.set(joint, Transform::from_rotation(rotation));
        }
        Ok(if is_change { self.pose_changed() } else { self })
    }

    /// Sets a joint's local transform, whatever the clips say.
    pub fn set_joint(&mut self, joint: impl Key<JointId>, local: Transform) -> Result<&mut Self> {
        let joint = self.model.joints().find(joint)?;
        let local = local.checked()?;
        let is_change = self.recipe.controls_mut().joints.set(joint, local);
        Ok(self.changed_if(is_change, Outdated::Joint(joint)))
    }

    /// Sets an offset on top of a joint's local transform: it turns and scales in the joint's own
    /// space, and shifts along its parent's axes, in model units.
    pub fn set_joint_offset(&mut self, joint: impl Key<JointId>, offset: Transform) -> Result<&mut Self> {
        let joint = self.model.joints().find(joint)?;
        let offset = Transform { translation: self.model.parent_frame(joint) * offset.translation, ..offset }
            .checked()?;
        let is_change = self.recipe.controls_mut().joint_offsets.set(joint, offset);
        Ok(self.changed_if(is_change, Outdated::Joint(joint)))
    }

    /// Takes away a joint's transform, offset and IK.
    pub fn clear_joint(&mut self, joint: impl Key<JointId>) -> Result<&mut Self> {
        let joint = self.model.joints().find(joint)?;
        let controls = self.recipe.controls_mut();
        controls.joints.remove(joint);
        controls.joint_offsets.remove(joint);
        controls.constraints.retain(|constraint| constraint.joint != joint);
        Ok(self.part_of_pose_changed(Outdated::Joint(joint)))
    }

    /// The offset that was set for a joint, or else the identity.
    pub fn joint_offset(&self, joint: impl Key<JointId>) -> Result<Transform> {
        let joint = self.model.joints().find(joint)?;
        let offset = self.recipe.controls().joint_offsets.get(joint).copied().unwrap_or_default();
        Ok(Transform { translation: self.model.parent_frame(joint).inverse() * offset.translation, ..offset })
    }

    /// A blend shape's current weight, from the clips or as it was set.
    pub fn morph_weight(&mut self, morph: impl Key<MorphId>) -> Result<f32> {
        let channel = self.model.asset().skeleton.channels.of_shape(self.model.morphs().find(morph)?);
        Ok(channel_value(&self.model.rig(), &self.recipe, channel))
    }

    /// Setting what is already set is no change, and costs no new pose.
    fn changed_if(&mut self, is_change: bool, outdated: Outdated) -> &mut Self {
        if is_change { self.part_of_pose_changed(outdated) } else { self }
    }

    /// Replaces the contents of `joints` with every joint's [frame](Self::joint_transform) in model space, as it is drawn.
    pub fn model_pose(&mut self, joints: &mut Vec<Mat4>) {
        joints.clear();
        joints.extend(self.skin_pose().joints.iter().map(|&joint| Mat4::from(joint)));
        self.frame_all(joints);
    }

    /// [`model_pose`](Self::model_pose) before planting, IK and any ragdoll, which tells where the animation would put a foot.
    pub fn model_pose_before_ik(&mut self, joints: &mut Vec<Mat4>) {
        if !self.recipe.controls().model_pose.is_empty() {
            return self.model_pose(joints);
        }
        let planting = self.recipe.controls.as_mut().map(|controls| std::mem::take(&mut controls.planting));
        let rig = self.model.rig();
        joints.clear();
        for (joint, parent) in rig.skeleton.joint_ids().zip(&rig.skeleton.parents) {
            let local = local_transform(&rig, &self.recipe, joint).to_mat4();
            joints.push(parent.map_or(local, |parent| joints[parent.index()] * local));
        }
        self.frame_all(joints);
        if let Some(planting) = planting {
            self.recipe.controls_mut().planting = planting;
        }
    }

    fn frame_all(&self, joints: &mut [Mat4]) {
        for (joint, matrix) in self.model.asset().skeleton.joint_ids().zip(joints) {
            *matrix = framed(Affine3A::from_mat4(*matrix), self.model.frame(joint)).into();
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

    /// Takes every joint's model-space [frame](Self::joint_transform) from the host. Nothing else moves the joints then.
    pub fn set_model_pose(&mut self, joints: &[Mat4]) -> Result<&mut Self> {
        self.check_pose(joints.len(), joints.iter().all(Mat4::is_finite))?;
        self.drop_whole_pose();
        let unframed = self
            .model
            .asset()
            .skeleton
            .joint_ids()
            .zip(joints)
            .map(|(joint, &frame)| unframed(&self.model, joint, frame));
        self.recipe.controls_mut().model_pose.extend(unframed);
        Ok(self)
    }

    /// Moves the pose, after IK, towards the host's model-space [frames](Self::joint_transform), such as those of a ragdoll.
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
            placed.push(unframed(&self.model, joint, joints[index]).into());

            // A mirrored joint keeps the signs of its scale, or a blend would take that through zero.
            let signs = animated.scale.signum();
            let mut local = Transform::from_mat4(parent.inverse() * placed[index] * Mat4::from_scale(signs));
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

    /// Sets the weight of one of the model's [expressions](crate::Model::expressions), from 0 to 1, whatever the clips say.
    pub fn set_expression(&mut self, expression: impl Key<ExpressionId>, weight: f32) -> Result<&mut Self> {
        ensure!(!weight.is_nan(), "the weight of the expression is not a number");
        Ok(self.set_channel(self.expression_channel(expression)?, Some(weight.clamp(0.0, 1.0))))
    }

    /// Gives an expression back to the clips.
    pub fn clear_expression(&mut self, expression: impl Key<ExpressionId>) -> Result<&mut Self> {
        Ok(self.set_channel(self.expression_channel(expression)?, None))
    }

    /// An expression's weight, from the clips or as it was set, before any other holds it back.
    pub fn expression(&mut self, expression: impl Key<ExpressionId>) -> Result<f32> {
        Ok(channel_value(&self.model.rig(), &self.recipe, self.expression_channel(expression)?))
    }

    /// Every blend shape's weight as it is drawn: with what expressions and gaze add to it.
    pub fn drawn_morph_weights(&mut self) -> &[f32] {
        &self.skin_pose().morph_weights
    }

    fn expression_channel(&self, expression: impl Key<ExpressionId>) -> Result<ChannelId> {
        Ok(self.model.asset().skeleton.channels.of_expression(self.model.expressions().find(expression)?))
    }

    /// Makes the eyes follow a world-space point within the ranges of the model's [gaze](crate::Model::gaze). `None` gives
    /// them back to the clips.
    pub fn set_gaze(&mut self, target: Option<Vec3>) -> Result<&mut Self> {
        ensure!(
            target.is_none() || self.model.gaze().is_some(),
            "the model has no gaze, since it has neither eye joints nor look shapes; see `Model::with_gaze`"
        );
        ensure!(target.is_none_or(Vec3::is_finite), "the target of the gaze is not finite");
        if self.recipe.controls().gaze_target != target {
            self.recipe.controls_mut().gaze_target = target;
            self.pose_changed().show_arkit();
        }
        Ok(self)
    }

    /// Turns the model's [springs](crate::Model::springs) off, as a far crowd may, or on again. They start from the first pose
    /// that is drawn or read, and move on with each later one.
    pub fn set_springs(&mut self, are_on: bool) -> &mut Self {
        if are_on == self.has_springs_off() {
            self.extras_mut().has_springs_off = !are_on;
            self.follow_drivers();
            self.drop_outfit();
            self.pose_changed();
        }
        self
    }

    pub(crate) fn has_springs_off(&self) -> bool {
        self.extras.as_ref().is_some_and(|extras| extras.has_springs_off)
    }

    /// Whether the model has springs, and they are on.
    pub fn has_springs(&self) -> bool {
        self.recipe.controls().springs.is_some()
    }

    /// Sets a world-space pull on all springs, on the scale of their [stiffness](crate::SpringJoint::stiffness). Change it
    /// over time for gusts. It lasts until the springs are turned off.
    pub fn set_wind(&mut self, wind: Vec3) -> Result<&mut Self> {
        ensure!(wind.is_finite(), "the wind is not finite");
        if let Some(springs) = self.recipe.springs_mut() {
            springs.wind = wind;
            self.pose_changed();
        }
        Ok(self)
    }

    /// Makes the recipe know whether the model drives joints of its own accord, and whether it has springs.
    pub(super) fn follow_drivers(&mut self) {
        let is_driven = self.model.prepared.is_driven;
        if self.recipe.controls().is_driven != is_driven {
            self.recipe.controls_mut().is_driven = is_driven;
        }

        let swings = !self.model.springs().is_empty() && !self.has_springs_off();
        if swings != self.has_springs() {
            self.recipe.controls_mut().springs = swings.then(Box::default);
        }
    }
}

/// A joint's own matrix, from that of its frame.
fn unframed(model: &Model, joint: JointId, frame: Mat4) -> Affine3A {
    framed(Affine3A::from_mat4(frame), model.frame(joint).inverse())
}
