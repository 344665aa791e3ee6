//! Posing in its plainest form: one joint or one channel at a time, before IK.
//!
//! Queries and the software deformer use this, and posing in batches must agree with it.

use super::model_space::{held_against, holding_turn};
use super::order::{PoseStep, steps_before_ik};
use super::recipe::Recipe;
use super::rig::Rig;
use crate::anim::{ClipSample, Layer, Mixer, Transform};
use crate::handle::{ChannelId, JointId};
use glam::Mat3A;
use smallvec::SmallVec;

/// A joint's local transform before IK.
pub(crate) fn local_transform(rig: &Rig, recipe: &Recipe, joint: JointId) -> Transform {
    after_steps(rig, recipe, joint, steps_before_ik(), || axes_of_parent(rig, recipe, joint))
}

/// A joint's local transform after the layers, before any single value from the host.
pub(crate) fn layered_transform(rig: &Rig, recipe: &Recipe, joint: JointId) -> Transform {
    after_steps(rig, recipe, joint, steps_to_layers(), || axes_of_parent(rig, recipe, joint))
}

fn steps_to_layers() -> impl Iterator<Item = PoseStep> {
    steps_before_ik().take_while(|&step| step != PoseStep::SingleValues)
}

fn axes_of_parent(rig: &Rig, recipe: &Recipe, joint: JointId) -> Mat3A {
    let mut parent = Mat3A::IDENTITY;
    for above in SmallVec::<[JointId; 16]>::from_iter(rig.skeleton.ancestors(joint)).into_iter().rev() {
        parent *= after_steps(rig, recipe, above, steps_to_layers(), || parent).to_affine().matrix3;
    }
    parent
}

/// `parent` gives the axes of the joint's parent in model space, after the layers.
#[inline(always)]
fn after_steps(
    rig: &Rig,
    recipe: &Recipe,
    joint: JointId,
    steps: impl Iterator<Item = PoseStep>,
    parent: impl Fn() -> Mat3A,
) -> Transform {
    let controls = recipe.controls();
    let from_host = controls.local_pose.get(joint.index());
    let mut local = rig.skeleton.rest.joints[joint.index()];
    for step in steps {
        match step {
            PoseStep::Clips if from_host.is_none() => local = rig.mix_joint(&recipe.mixer, joint, local),
            PoseStep::LocalPose => local = from_host.copied().unwrap_or(local),
            PoseStep::Layers => {
                for layer in controls.active_layers() {
                    local = layer_joint(rig, layer, joint, local);
                }
            }
            PoseStep::ModelSpace if held_against(rig.skeleton, &controls.layers, joint).is_some() => {
                local.rotation = holding_turn(rig, &controls.layers, joint, &parent()) * local.rotation;
            }
            PoseStep::SingleValues if controls.model_pose.is_empty() => {
                local = controls.tracked.get(joint).map_or(local, |tracked| tracked.over(local));
                local = controls.joints.get(joint).copied().unwrap_or(local);
                for offsets in [&controls.joint_offsets, &controls.planting] {
                    local = offsets.get(joint).map_or(local, |offset| local.offset_by(offset));
                }
            }
            _ => {}
        }
    }
    local
}

fn layer_joint(rig: &Rig, layer: &Layer, joint: JointId, beneath: Transform) -> Transform {
    let strength = layer.strength() * layer.mask_weight(joint);
    if strength == 0.0 {
        return beneath;
    }
    if !layer.is_additive {
        return beneath.towards(rig.mix_joint(&layer.mixer, joint, beneath), strength);
    }

    let mut local = beneath;
    for sample in layer.mixer.samples() {
        let moved = rig.clip(sample.clip).sample_joint(joint, beneath, sample.time);
        let reference = rig.clip(sample.clip).reference_joint(joint, &rig.skeleton.rest, beneath);
        if moved != reference {
            local = local.offset_by(&moved.difference(&reference, strength * sample.weight));
        }
    }
    local
}

/// A channel's value before the model's drivers.
pub(crate) fn channel_value(rig: &Rig, recipe: &Recipe, channel: ChannelId) -> f32 {
    let controls = recipe.controls();
    let mut value = rig.skeleton.rest.channels[channel.index()];
    for step in steps_before_ik() {
        match step {
            PoseStep::Clips => value = mix_channel(rig, &recipe.mixer, channel, value),
            PoseStep::Layers => {
                for layer in controls.active_layers() {
                    value += layer.strength() * layer_channel_change(rig, layer, channel, value);
                }
            }
            PoseStep::SingleValues => value = controls.channels.get(channel).copied().unwrap_or(value),
            _ => {}
        }
    }
    value
}

fn mix_channel(rig: &Rig, mixer: &Mixer, channel: ChannelId, beneath: f32) -> f32 {
    let mut mixed = beneath;
    for sample in mixer.samples() {
        let sampled = rig.clip(sample.clip).sample_channel(channel, sample.time).unwrap_or(beneath);
        mixed = mixed * (1.0 - sample.share) + sampled * sample.share;
    }
    mixed
}

/// What a layer adds to a channel at full strength.
fn layer_channel_change(rig: &Rig, layer: &Layer, channel: ChannelId, beneath: f32) -> f32 {
    if !layer.is_additive {
        return mix_channel(rig, &layer.mixer, channel, beneath) - beneath;
    }
    let change = |sample: ClipSample| {
        let clip = rig.clip(sample.clip);
        let reference =
            clip.additive_reference().and_then(|reference| reference.sample_channel(channel, 0.0));
        let reference = reference.unwrap_or(rig.skeleton.rest.channels[channel.index()]);
        clip.sample_channel(channel, sample.time).map_or(0.0, |moved| (moved - reference) * sample.weight)
    };
    layer.mixer.samples().map(change).sum()
}
