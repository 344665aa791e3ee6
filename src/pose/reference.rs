//! Posing in its plainest form: one joint or one channel at a time, before IK.
//!
//! Queries and the software deformer use this, and posing in batches must agree with it.

use super::order::{PoseStep, steps_before_ik};
use super::recipe::Recipe;
use super::rig::Rig;
use crate::anim::{ClipSample, Layer, Mixer, RootExtractor, Transform};
use crate::handle::{ChannelId, JointId};

/// A joint's local transform before IK.
pub(crate) fn local_transform(rig: &Rig, recipe: &Recipe, joint: JointId) -> Transform {
    let controls = recipe.controls();
    let from_host = controls.local_pose.get(joint.index());
    let mut local = rig.skeleton.rest.joints[joint.index()];
    for step in steps_before_ik() {
        match step {
            PoseStep::Clips if from_host.is_none() => {
                local = mix_joint(rig, &recipe.mixer, joint, local, controls.root_motion.as_deref());
            }
            PoseStep::LocalPose => local = from_host.copied().unwrap_or(local),
            PoseStep::Layers => {
                for layer in controls.active_layers() {
                    local = layer_joint(rig, layer, joint, local, controls.root_motion_of(layer));
                }
            }
            PoseStep::SingleValues if controls.model_pose.is_empty() => {
                local = controls.joints.get(joint).copied().unwrap_or(local);
                local = controls.joint_offsets.get(joint).map_or(local, |offset| local.offset_by(offset));
            }
            _ => {}
        }
    }
    local
}

/// A mixer's clips blended over `beneath`, which keeps the weight that they leave and what they do not animate.
fn mix_joint(
    rig: &Rig,
    mixer: &Mixer,
    joint: JointId,
    beneath: Transform,
    root_motion: Option<&RootExtractor>,
) -> Transform {
    let mut mixed = beneath;
    for sample in mixer.samples() {
        mixed = move_towards(mixed, sample_joint(rig, sample, joint, beneath, root_motion), sample.share);
    }
    mixed
}

fn sample_joint(
    rig: &Rig,
    sample: ClipSample,
    joint: JointId,
    beneath: Transform,
    root_motion: Option<&RootExtractor>,
) -> Transform {
    let clip = rig.clip(sample.clip);
    let sampled = clip.sample_joint(joint, beneath, sample.time);
    match root_motion.filter(|root| root.joint == joint) {
        Some(root) => root.held_in_place(clip, sample.time, sampled),
        None => sampled,
    }
}

fn layer_joint(
    rig: &Rig,
    layer: &Layer,
    joint: JointId,
    beneath: Transform,
    root_motion: Option<&RootExtractor>,
) -> Transform {
    let strength = layer.strength() * layer.mask_weight(joint);
    if strength == 0.0 {
        return beneath;
    }
    if !layer.is_additive {
        return move_towards(beneath, mix_joint(rig, &layer.mixer, joint, beneath, root_motion), strength);
    }

    let mut local = beneath;
    for sample in layer.mixer.samples() {
        let moved = sample_joint(rig, sample, joint, beneath, root_motion);
        let reference = rig.clip(sample.clip).additive_reference().sample_joint(joint, beneath, 0.0);
        if moved != reference {
            local = local.offset_by(&moved.difference(&reference, strength * sample.weight));
        }
    }
    local
}

/// A blend that adds no rounding where it has nothing to do.
fn move_towards(from: Transform, to: Transform, share: f32) -> Transform {
    if share >= 1.0 || from == to { to } else { from.lerp(to, share) }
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
        let moved = clip.sample_channel(channel, sample.time).unwrap_or(beneath);
        let reference = clip.additive_reference().sample_channel(channel, 0.0).unwrap_or(beneath);
        (moved - reference) * sample.weight
    };
    layer.mixer.samples().map(change).sum()
}
