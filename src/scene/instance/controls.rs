//! What code sets on top of the clips: single joints and blend shapes.

use super::state::Instance;
use crate::anim::Transform;
use crate::error::{Result, ensure};
use crate::handle::{JointId, Key, MorphId};
use crate::model::Faps;
use crate::pose::{Outdated, morph_weight};

impl Instance {
    /// Sets a blend shape's weight, whatever the clips say. It may be below 0 or above 1. A name means
    /// every blend shape that has it, since an avatar's head, teeth and lashes each have their own.
    pub fn set_morph_weight(&mut self, morph: impl Key<MorphId>, weight: f32) -> Result<&mut Self> {
        let morphs = self.model.morphs().find_all(morph)?;
        ensure!(weight.is_finite(), "the weight of blend shape {} is not finite", morphs[0].index());
        let mut is_change = false;
        for morph in morphs {
            is_change |= self.recipe.controls_mut().morph_weights.set(morph, weight);
        }
        Ok(self.changed_if(is_change, Outdated::MorphWeights))
    }

    /// Gives a blend shape, or all that have a name, back to the clips.
    pub fn clear_morph_weight(&mut self, morph: impl Key<MorphId>) -> Result<&mut Self> {
        for morph in self.model.morphs().find_all(morph)? {
            self.recipe.controls_mut().morph_weights.remove(morph);
        }
        Ok(self.part_of_pose_changed(Outdated::MorphWeights))
    }

    /// Sets a frame of FAPs on a model that [has a face](crate::Model::with_face), as blend-shape weights
    /// and as offsets of its head and eye joints. Nothing deforms until it is drawn or asked for.
    pub fn set_faps(&mut self, faps: &Faps) -> Result<&mut Self> {
        let face = self.model.face()?;
        let controls = self.recipe.controls_mut();
        let mut is_change = false;
        for (morph, weight) in face.weights(faps) {
            is_change |= controls.morph_weights.set(morph, weight);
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
    /// space, and shifts in its parent's.
    pub fn set_joint_offset(&mut self, joint: impl Key<JointId>, offset: Transform) -> Result<&mut Self> {
        let joint = self.model.joints().find(joint)?;
        let offset = offset.checked()?;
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
        Ok(self.recipe.controls().joint_offsets.get(joint).copied().unwrap_or_default())
    }

    /// A blend shape's current weight, from the clips or as it was set.
    pub fn morph_weight(&mut self, morph: impl Key<MorphId>) -> Result<f32> {
        Ok(morph_weight(&self.model.rig(), &self.recipe, self.model.morphs().find(morph)?))
    }

    /// Setting what is already set is no change, and costs no new pose.
    fn changed_if(&mut self, is_change: bool, outdated: Outdated) -> &mut Self {
        if is_change { self.part_of_pose_changed(outdated) } else { self }
    }
}
