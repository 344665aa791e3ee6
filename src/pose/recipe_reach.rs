//! Where a recipe can put vertices, for as long as it plays on unchanged. Nothing is posed.

use super::recipe::{Controls, Recipe};
use super::rig::Rig;
use crate::anim::{Mixer, Playhead};
use crate::bounds::{ClipOfRig, Sphere, Widening};

/// How far a recipe may go beyond its rig's own reach.
#[inline]
pub(crate) fn widening_of(rig: &Rig, recipe: &Recipe) -> Widening {
    let mut widening = Widening::NONE;
    for playhead in &recipe.mixer.playheads {
        rig.reach.allow_clip(&clip_of(rig, playhead), &mut widening);
    }
    if let Some(controls) = &recipe.controls {
        allow_controls(rig, &recipe.mixer, controls, &mut widening);
    }
    widening
}

/// A model-space sphere that holds every vertex.
#[inline]
pub(crate) fn reach_sphere(rig: &Rig, recipe: &Recipe, widening: Widening) -> Sphere {
    match recipe.controls().model_pose.as_slice() {
        [] => rig.reach.sphere(widening),
        joints => rig.reach.sphere_around(rig.bones, joints, widening),
    }
}

/// IK needs no allowance, since it only turns joints.
fn allow_controls(rig: &Rig, mixer: &Mixer, controls: &Controls, widening: &mut Widening) {
    let reach = rig.reach;
    if let Some(root) = &controls.root_motion {
        for playhead in &mixer.playheads {
            reach.allow_travel(&clip_of(rig, playhead), root.climb_factor(), widening);
        }
    }
    for (joint, local) in rig.skeleton.joint_ids().zip(&controls.local_pose) {
        reach.allow_joint(joint, local, widening);
    }

    for layer in controls.active_layers() {
        for playhead in &layer.mixer.playheads {
            if layer.is_additive {
                reach.allow_additive_clip(&clip_of(rig, playhead), layer.weight, widening);
            } else {
                reach.allow_clip(&clip_of(rig, playhead), widening);
            }
        }
    }

    for (morph, &weight) in controls.morph_weights.iter() {
        reach.allow_morph_weight(morph, weight, widening);
    }
    for (joint, local) in controls.joints.iter() {
        reach.allow_joint(joint, local, widening);
    }
    for (joint, offset) in controls.joint_offsets.iter() {
        reach.allow_joint_offset(joint, offset, widening);
    }
}

#[inline]
pub(crate) fn clip_of<'a>(rig: &Rig<'a>, playhead: &Playhead) -> ClipOfRig<'a> {
    ClipOfRig { skeleton: rig.skeleton, clips: rig.clips, id: playhead.clip }
}
