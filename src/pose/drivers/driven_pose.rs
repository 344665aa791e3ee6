//! A pose as the drivers see it, whether it stands alone or is one lane of a batch.

use crate::anim::{Pose, Transform};
use crate::handle::{JointId, MorphId};
use crate::pose::ik::Locals;
use glam::Quat;

pub(crate) trait DrivenPose: Locals {
    fn weight(&self, morph: MorphId) -> f32;
    fn set_weight(&mut self, morph: MorphId, weight: f32);
}

impl Locals for Pose {
    fn local(&mut self, joint: JointId) -> Transform {
        self.joints[joint.index()]
    }

    fn set_rotation(&mut self, joint: JointId, rotation: Quat) {
        self.joints[joint.index()].rotation = rotation;
    }
}

impl DrivenPose for Pose {
    fn weight(&self, morph: MorphId) -> f32 {
        self.morph_weights[morph.index()]
    }

    fn set_weight(&mut self, morph: MorphId, weight: f32) {
        self.morph_weights[morph.index()] = weight;
    }
}
