//! Layers that blend in model space.
//!
//! Such a layer is first blended as any other is. Each joint at which its mask rises is then turned back by as much as its parent
//! differs from the parent in the layer's own clips.

use super::rig::Rig;
use crate::anim::{ClipSample, Layer, Skeleton, Target, rotation_of};
use crate::handle::JointId;
use glam::{Mat3A, Quat};

/// The parent of a joint that any of `layers` holds in model space.
#[inline]
pub(super) fn held_against(skeleton: &Skeleton, layers: &[Layer], joint: JointId) -> Option<JointId> {
    skeleton.parents[joint.index()].filter(|&parent| layers.iter().any(|layer| holds(layer, joint, parent)))
}

#[inline]
fn holds(layer: &Layer, joint: JointId, parent: JointId) -> bool {
    layer.is_in_model_space
        && !layer.is_additive
        && layer.has_effect()
        && layer.mask_weight(joint) > layer.mask_weight(parent)
}

/// The turn in its parent's space that holds a joint, given that parent's axes in model space.
pub(super) fn holding_turn(rig: &Rig, layers: &[Layer], joint: JointId, parent_axes: &Mat3A) -> Quat {
    let Some(parent) = rig.skeleton.parents[joint.index()] else { return Quat::IDENTITY };
    let mut turn = Quat::IDENTITY;
    for layer in layers.iter().filter(|layer| layer.has_effect() && !layer.is_additive) {
        let is_held = holds(layer, joint, parent);
        let mut own_turn = Quat::IDENTITY;
        if is_held {
            let rest = &rig.skeleton.rest.joints;
            let own_parent = rig
                .skeleton
                .in_model(parent, |joint| rig.mix_joint(&layer.mixer, joint, rest[joint.index()]));
            own_turn = rotation_of(&(parent_axes.inverse() * own_parent.matrix3));
        }
        // An ordinary layer takes the turn away as far as it takes the joint over.
        let counts =
            |sample: &ClipSample| is_held || rig.clip(sample.clip).has_track(Target::Rotation(joint));
        let covered: f32 = layer.mixer.samples().filter(counts).map(|sample| sample.weight).sum();
        turn = turn.slerp(own_turn, layer.strength() * layer.mask_weight(joint) * covered).normalize();
    }
    turn
}
