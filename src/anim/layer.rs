//! Clips that play on top of a pose.

use super::mixer::Mixer;
use super::skeleton::Skeleton;
use crate::handle::JointId;
use foldhash::quality::FixedState;
use std::hash::BuildHasher;

/// Clips that play on top of a pose.
#[derive(Debug)]
pub(crate) struct Layer {
    pub mixer: Mixer,
    pub weight: f32,
    pub mask: Mask,
    pub is_additive: bool,
    pub is_in_model_space: bool,
    /// Whether its clips count towards the instance's root motion.
    pub has_root_motion: bool,
}

/// A weight for each joint; empty for all.
#[derive(Debug, Default)]
pub(crate) struct Mask {
    weights: Vec<f32>,
    /// Lets a batch find that its layers have one mask, without reading each.
    hash: u64,
}

impl Mask {
    #[inline]
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    #[inline]
    pub fn is_like(&self, other: &Self) -> bool {
        self.hash == other.hash
    }

    pub fn change<T>(&mut self, change: impl FnOnce(&mut Vec<f32>) -> T) -> T {
        let outcome = change(&mut self.weights);
        let bits: &[u32] = bytemuck::cast_slice(&self.weights);
        self.hash = if bits.is_empty() { 0 } else { FixedState::default().hash_one(bits) };
        outcome
    }
}

impl Default for Layer {
    fn default() -> Self {
        Self {
            mixer: Mixer::default(),
            weight: 1.0,
            mask: Mask::default(),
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

    /// Goes back to the default, with the memory that it has.
    pub fn clear(&mut self) {
        self.mixer.clear();
        self.mask.change(Vec::clear);
        (self.weight, self.is_additive, self.is_in_model_space, self.has_root_motion) =
            (1.0, false, false, true);
    }

    pub fn is_untouched(&self) -> bool {
        let settings = (self.weight, self.is_additive, self.is_in_model_space, self.has_root_motion);
        settings == (1.0, false, false, true) && self.mask.weights.is_empty() && self.mixer.is_clear()
    }

    /// The weight as it is applied. Only an additive layer goes beyond 0 and 1.
    #[inline]
    pub fn strength(&self) -> f32 {
        if self.is_additive { self.weight } else { self.weight.clamp(0.0, 1.0) }
    }

    /// How much of the layer the mask lets through to a joint.
    #[inline]
    pub fn mask_weight(&self, joint: JointId) -> f32 {
        self.mask.weights.get(joint.index()).copied().unwrap_or(1.0)
    }

    /// Sets the mask for `branch` and all joints below it. Joints that no call has covered get 0.
    pub fn mask_branch(&mut self, skeleton: &Skeleton, branch: JointId, weight: f32) {
        // No weight is negative, so this marks the branch while one parents-first pass finds it.
        const IN_BRANCH: f32 = -1.0;
        self.mask.change(|mask| {
            mask.resize(skeleton.parents.len(), 0.0);
            mask[branch.index()] = IN_BRANCH;
            for (joint, parent) in skeleton.parents.iter().enumerate() {
                if parent.is_some_and(|parent| mask[parent.index()] == IN_BRANCH) {
                    mask[joint] = IN_BRANCH;
                }
            }

            for joint_weight in mask {
                if *joint_weight == IN_BRANCH {
                    *joint_weight = weight;
                }
            }
        });
    }

    /// Becomes a copy of `source`, in the memory that it has.
    pub fn copy_from(&mut self, source: &Self) {
        self.mixer.copy_from(&source.mixer);
        self.weight = source.weight;
        self.mask.weights.clone_from(&source.mask.weights);
        self.mask.hash = source.mask.hash;
        self.is_additive = source.is_additive;
        self.is_in_model_space = source.is_in_model_space;
        self.has_root_motion = source.has_root_motion;
    }
}
