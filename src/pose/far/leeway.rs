//! What values from code add to the error of a reduced rig.

use crate::anim::Transform;
use crate::bounds::Widening;
use crate::handle::JointId;
use crate::pose::recipe::Recipe;
use crate::pose::recipe_reach::{clip_of, widening_of};
use crate::pose::rig::{Reduction, Rig};
use glam::Vec3;

/// A rig is reduced only while code and additive layers scale it by no more than this.
const MOST_GROWTH: f32 = 1.05;

impl Reduction {
    /// The error under a recipe with this [`reduction_leeway`].
    #[inline]
    pub fn error_with(&self, leeway: f32) -> f32 {
        MOST_GROWTH * (self.error + leeway)
    }
}

/// Whether a recipe may do more than the rig's clips and IK do, which is all that a reduction allows for.
#[inline]
pub(crate) fn needs_leeway(recipe: &Recipe) -> bool {
    recipe.controls.as_deref().is_some_and(|controls| {
        controls.has_host_values()
            || controls.root_motion.is_some()
            || controls.active_layers().any(|layer| layer.is_additive)
    })
}

/// How much farther than that a recipe may move the vertices of joints that are left out, in model space. It is
/// infinite if no joint can be left out.
pub(crate) fn reduction_leeway(rig: &Rig, reductions: &[Reduction], recipe: &Recipe) -> f32 {
    let Some(coarsest) = reductions.last() else { return f32::INFINITY };
    let may_be_dropped = |joint: JointId| !coarsest.joints.includes[joint.index()];
    let controls = recipe.controls();
    let may_drop_root = controls.root_motion.as_ref().is_some_and(|root| may_be_dropped(root.joint));
    let has_model_pose = !controls.model_pose.is_empty() || !controls.blended_joints.is_empty();
    if may_drop_root || has_model_pose || widening_of(rig, recipe).growth > MOST_GROWTH {
        return f32::INFINITY;
    }

    let mut widening = Widening::NONE;
    let mut allow_shift = |joint: JointId, shift: Vec3| {
        if may_be_dropped(joint) {
            rig.reach.allow_joint_offset(joint, &Transform::from_translation(shift), &mut widening);
        }
    };
    for (joint, local) in rig.skeleton.joint_ids().zip(&controls.local_pose).chain(controls.joints.iter()) {
        allow_shift(joint, local.translation - rig.skeleton.rest.joints[joint.index()].translation);
    }
    for (joint, offset) in controls.joint_offsets.iter() {
        allow_shift(joint, offset.translation);
    }

    for (morph, &weight) in controls.morph_weights.iter() {
        rig.reach.allow_morph_weight(morph, weight, &mut widening);
    }
    for layer in controls.active_layers().filter(|layer| layer.is_additive) {
        for playhead in layer.mixer.all_playheads() {
            rig.reach.allow_additive_clip(&clip_of(rig, playhead), layer.weight, &mut widening);
        }
    }
    // An offset may point one way in the exact pose, and the other way under the stand-in.
    2.0 * widening.distance
}
