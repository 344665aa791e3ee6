//! Posing in its plainest form: one joint or one blend shape at a time, before IK.
//!
//! Queries and the software deformer use this, and posing in batches must agree with it.

use super::recipe::Recipe;
use super::rig::Rig;
use crate::anim::{ClipSample, Layer, Mixer, RootExtractor, Transform};
use crate::handle::{JointId, MorphId};

/// A joint's local transform after clips, the host's pose, layers and single values.
pub(crate) fn local_transform(rig: &Rig, recipe: &Recipe, joint: JointId) -> Transform {
    let controls = recipe.controls();
    let mut local = match controls.local_pose.get(joint.index()) {
        Some(&from_host) => from_host,
        None => {
            let root_motion = controls.root_motion.as_deref();
            mix_joint(rig, &recipe.mixer, joint, rig.skeleton.rest.joints[joint.index()], root_motion)
        }
    };
    for layer in controls.active_layers() {
        local = layer_joint(rig, layer, joint, local, controls.root_motion_of(layer));
    }

    if controls.model_pose.is_empty() {
        if let Some(&replacement) = controls.joints.get(joint) {
            local = replacement;
        }
        if let Some(offset) = controls.joint_offsets.get(joint) {
            local = local.offset_by(offset);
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

/// A blend shape's weight after clips, layers and the host's own value.
pub(crate) fn morph_weight(rig: &Rig, recipe: &Recipe, morph: MorphId) -> f32 {
    let controls = recipe.controls();
    if let Some(&from_host) = controls.morph_weights.get(morph) {
        return from_host;
    }
    let mut weight = mix_morph(rig, &recipe.mixer, morph, rig.skeleton.rest.morph_weights[morph.index()]);
    for layer in controls.active_layers() {
        weight += layer.strength() * layer_morph_change(rig, layer, morph, weight);
    }
    weight
}

fn mix_morph(rig: &Rig, mixer: &Mixer, morph: MorphId, beneath: f32) -> f32 {
    let mut mixed = beneath;
    for sample in mixer.samples() {
        let sampled = rig.clip(sample.clip).sample_morph(morph, sample.time).unwrap_or(beneath);
        mixed = mixed * (1.0 - sample.share) + sampled * sample.share;
    }
    mixed
}

/// What a layer adds to a blend shape's weight at full strength.
fn layer_morph_change(rig: &Rig, layer: &Layer, morph: MorphId, beneath: f32) -> f32 {
    if !layer.is_additive {
        return mix_morph(rig, &layer.mixer, morph, beneath) - beneath;
    }
    let change = |sample: ClipSample| {
        let clip = rig.clip(sample.clip);
        let moved = clip.sample_morph(morph, sample.time).unwrap_or(beneath);
        let reference = clip.additive_reference().sample_morph(morph, 0.0).unwrap_or(beneath);
        (moved - reference) * sample.weight
    };
    layer.mixer.samples().map(change).sum()
}
