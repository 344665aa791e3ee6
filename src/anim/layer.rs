//! Clips that play on top of a pose.

use super::mixer::Mixer;
use super::skeleton::Skeleton;
use crate::handle::JointId;

/// Clips that play on top of a pose.
#[derive(Debug)]
pub(crate) struct Layer {
    pub mixer: Mixer,
    pub weight: f32,
    /// A weight for each joint; empty for all.
    pub mask: Vec<f32>,
    pub is_additive: bool,
    pub is_in_model_space: bool,
    /// Whether its clips count towards the instance's root motion.
    pub has_root_motion: bool,
}

impl Default for Layer {
    fn default() -> Self {
        Self {
            mixer: Mixer::default(),
            weight: 1.0,
            mask: Vec::new(),
            is_additive: false,
            is_in_model_space: false,
            has_root_motion: true,
        }
    }
}

impl Layer {
    #[inline]
    pub fn has_effect(&self) -> bool {
        self.weight != 0.0 && !self.mixer.is_empty()
    }

    /// The weight as it is applied. Only an additive layer goes beyond 0 and 1.
    #[inline]
    pub fn strength(&self) -> f32 {
        if self.is_additive { self.weight } else { self.weight.clamp(0.0, 1.0) }
    }

    /// How much of the layer the mask lets through to a joint.
    #[inline]
    pub fn mask_weight(&self, joint: JointId) -> f32 {
        self.mask.get(joint.index()).copied().unwrap_or(1.0)
    }

    /// Sets the mask for `branch` and all joints below it. Joints that no call has covered get 0.
    pub fn mask_branch(&mut self, skeleton: &Skeleton, branch: JointId, weight: f32) {
        // No weight is negative, so this marks the branch while one parents-first pass finds it.
        const IN_BRANCH: f32 = -1.0;
        self.mask.resize(skeleton.parents.len(), 0.0);
        self.mask[branch.index()] = IN_BRANCH;
        for (joint, parent) in skeleton.parents.iter().enumerate() {
            if parent.is_some_and(|parent| self.mask[parent.index()] == IN_BRANCH) {
                self.mask[joint] = IN_BRANCH;
            }
        }

        for joint_weight in &mut self.mask {
            if *joint_weight == IN_BRANCH {
                *joint_weight = weight;
            }
        }
    }

    /// Becomes a copy of `source`, in the memory that it has.
    pub fn copy_from(&mut self, source: &Self) {
        self.mixer.copy_from(&source.mixer);
        self.weight = source.weight;
        self.mask.clone_from(&source.mask);
        self.is_additive = source.is_additive;
        self.is_in_model_space = source.is_in_model_space;
        self.has_root_motion = source.has_root_motion;
    }
}
