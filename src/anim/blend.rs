//! Mixing poses, and layers that do so.

use super::clip::Clip;
use super::mixer::Mixer;
use super::skeleton::Pose;
use super::transform::Transform;
use glam::{Quat, Vec3};
use std::sync::Arc;

impl Transform {
    /// This transform moved by `offset`: turned and scaled in its own space, and shifted in its parent's.
    pub(crate) fn offset_by(self, offset: &Self) -> Self {
        Self {
            translation: self.translation + offset.translation,
            rotation: (self.rotation * offset.rotation).normalize(),
            scale: self.scale * offset.scale,
        }
    }

    fn lerp(self, other: &Self, share: f32) -> Self {
        Self {
            translation: self.translation.lerp(other.translation, share),
            rotation: self.rotation.slerp(other.rotation, share).normalize(),
            scale: self.scale.lerp(other.scale, share),
        }
    }

    /// `share` of the offset that takes `reference` to this transform.
    fn difference(&self, reference: &Self, share: f32) -> Self {
        let (turn, growth) = (reference.rotation.inverse() * self.rotation, self.scale / reference.scale);
        Self {
            translation: (self.translation - reference.translation) * share,
            rotation: Quat::from_scaled_axis(
                if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis() * share,
            ),
            scale: Vec3::ONE.lerp(Vec3::select(growth.is_finite_mask(), growth, Vec3::ONE), share),
        }
    }
}

/// Each joint's part of `share`; an empty mask lets all of it through.
fn masked(share: f32, mask: &[f32]) -> impl Iterator<Item = f32> {
    mask.iter().map(move |weight| weight * share).chain(std::iter::repeat(share))
}

impl Pose {
    /// Moves `share` of the way to `other`.
    pub(crate) fn blend(&mut self, other: &Self, share: f32, mask: &[f32]) {
        for ((joint, other), share) in self.joints.iter_mut().zip(&other.joints).zip(masked(share, mask)) {
            if share > 0.0 && joint != other {
                *joint = joint.lerp(other, share);
            }
        }
        self.morph_weights
            .iter_mut()
            .zip(&other.morph_weights)
            .for_each(|(weight, other)| *weight += (other - *weight) * share);
    }

    /// Adds `share` of how `moved` differs from `reference`.
    fn add(&mut self, moved: &Self, reference: &Self, share: f32, mask: &[f32]) {
        for ((index, joint), share) in self.joints.iter_mut().enumerate().zip(masked(share, mask)) {
            if share != 0.0 && moved.joints[index] != reference.joints[index] {
                *joint = joint.offset_by(&moved.joints[index].difference(&reference.joints[index], share));
            }
        }
        for (index, weight) in self.morph_weights.iter_mut().enumerate() {
            *weight += (moved.morph_weights[index] - reference.morph_weights[index]) * share;
        }
    }
}

/// Clips that play on top of a pose.
#[derive(Clone, Debug)]
pub(crate) struct Layer {
    pub mixer: Mixer,
    pub weight: f32,
    /// A weight for each joint; empty for all.
    pub mask: Vec<f32>,
    pub is_additive: bool,
}

impl Default for Layer {
    fn default() -> Self {
        Self { mixer: Mixer::default(), weight: 1.0, mask: Vec::new(), is_additive: false }
    }
}

impl Layer {
    pub fn has_effect(&self) -> bool {
        self.weight != 0.0 && !self.mixer.heads.is_empty()
    }

    pub fn apply(&self, clips: &[Arc<Clip>], pose: &mut Pose, [own, scratch @ ..]: &mut [Pose; 3]) {
        own.clone_from(pose);
        if !self.is_additive {
            self.mixer.sample(clips, own, scratch, |_, _, _| {});
            return pose.blend(own, self.weight.clamp(0.0, 1.0), &self.mask);
        }
        for head in &self.mixer.heads {
            for (sampled, time) in scratch.iter_mut().zip([head.time(), 0.0]) {
                sampled.clone_from(own);
                clips[head.clip.index()].sample(time, sampled);
            }
            pose.add(&scratch[0], &scratch[1], self.weight * self.mixer.weight(head), &self.mask);
        }
    }
}
