//! Where a recipe can put vertices, for as long as it plays on unchanged. Nothing is posed.

use super::recipe::{Controls, Recipe};
use super::rig::Rig;
use crate::anim::Playhead;
use crate::bounds::{ClipOfRig, Sphere, Widening};

/// How far a recipe may go beyond its rig's own reach.
#[inline(always)]
pub(crate) fn widening_of(rig: &Rig, recipe: &Recipe) -> Widening {
    let mut widening = Widening::NONE;
    for playhead in recipe.mixer.all_playheads() {
        rig.reach.allow_clip(&clip_of(rig, playhead), &mut widening);
    }
    match &recipe.controls {
        Some(controls) => widened_by_controls(rig, controls, widening),
        None => widening,
    }
}

/// A model-space sphere that holds every vertex.
#[inline(always)]
pub(crate) fn reach_sphere(rig: &Rig, recipe: &Recipe, widening: Widening) -> Sphere {
    match recipe.controls().model_pose.as_slice() {
        [] => rig.reach.sphere(widening),
        joints => rig.reach.sphere_around(rig.bones, joints, widening),
    }
}

/// IK needs no allowance, since it only turns joints.
fn widened_by_controls(rig: &Rig, controls: &Controls, mut widening: Widening) -> Widening {
    let reach = rig.reach;

    for (joint, local) in rig.skeleton.joint_ids().zip(&controls.local_pose) {
        reach.allow_joint(joint, local, &mut widening);
    }

    for layer in controls.active_layers() {
        for playhead in layer.mixer.all_playheads() {
            if layer.is_additive {
                reach.allow_additive_clip(&clip_of(rig, playhead), layer.weight, &mut widening);
            } else {
                reach.allow_clip(&clip_of(rig, playhead), &mut widening);
            }
        }
    }

    for (channel, &weight) in controls.channels.iter() {
        reach.allow_channel(channel, weight, &mut widening);
    }
    for (joint, tracked) in controls.tracked.iter() {
        reach.allow_joint(joint, &tracked.over(rig.skeleton.rest.joints[joint.index()]), &mut widening);
    }
    for (joint, local) in controls.joints.iter() {
        reach.allow_joint(joint, local, &mut widening);
    }
    for (joint, offset) in controls.offsets() {
        reach.allow_joint_offset(joint, offset, &mut widening);
    }
    for blended in &controls.blended_joints {
        reach.allow_joint(blended.joint, &blended.local, &mut widening);
    }
    widening
}

#[inline]
pub(crate) fn clip_of<'a>(rig: &Rig<'a>, playhead: &Playhead) -> ClipOfRig<'a> {
    ClipOfRig { skeleton: rig.skeleton, clips: rig.clips, id: playhead.clip }
}
