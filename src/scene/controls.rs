//! What code sets on top of the clips.

use super::Instance;
use crate::error::ensure;
use crate::model::Asset;
use crate::{Key, MorphId, Pose, Result, Transform};
use glam::Affine3A;

/// Present only on instances that use any of it. Their pose can leave their clip's box, so they are
/// posed before they are culled.
#[derive(Default)]
pub(super) struct Controls {
    morph_weights: Vec<Option<f32>>,
    host_pose: Option<Pose>,
}

impl Controls {
    /// Finishes the pose that the clips gave, and takes it to model space.
    pub fn apply(&mut self, asset: &Asset, pose: &mut Pose, joints: &mut Vec<Affine3A>) {
        self.host_pose.as_ref().inspect(|host| pose.joints.clone_from(&host.joints));
        asset.skeleton.to_model_space(&pose.joints, joints);
        for (weight, set) in pose.morph_weights.iter_mut().zip(&self.morph_weights) {
            *weight = set.unwrap_or(*weight);
        }
    }
}

impl Instance {
    /// Gives the joints back to the clips.
    pub fn clear_pose(&mut self) -> &mut Self {
        self.controls.as_mut().map(|controls| controls.host_pose.take());
        self.pose_changed()
    }

    /// Takes every joint's local transform from the host's own animation system.
    pub fn set_local_pose(&mut self, joints: &[Transform]) -> Result<&mut Self> {
        ensure!(joints.len() == self.model.joints().len(), "the pose has the wrong number of joints");
        self.controls.get_or_insert_default().host_pose.get_or_insert_default().joints = joints.to_vec();
        Ok(self.pose_changed())
    }

    /// Sets a blend shape's weight, whatever the clips say. It may be below 0 or above 1.
    pub fn set_morph_weight(&mut self, morph: impl Key<MorphId>, weight: f32) -> Result<&mut Self> {
        let (morph, count) = (self.model.morphs().find(morph)?, self.model.morphs().len());
        ensure!(weight.is_finite(), "the weight of blend shape {} is not finite", morph.index());
        let weights = &mut self.controls.get_or_insert_default().morph_weights;
        weights.resize(count, None);
        weights[morph.index()] = Some(weight);
        Ok(self.pose_changed())
    }
}
