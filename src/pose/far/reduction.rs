//! Rigs without the joints that move little, such as fingers and faces.
//!
//! The bones of a joint that is left out, and of all below it, take the matrix of a bone on its parent. The
//! error holds for any rotations, since it is found from how far those joints can reach.

use crate::anim::Transform;
use crate::bounds::{Sphere, Widening};
use crate::handle::JointId;
use crate::pose::recipe::Recipe;
use crate::pose::recipe_reach::{clip_of, widening_of};
use crate::pose::rig::{JointSet, Reduction, Rig};
use glam::{Affine3A, Vec3};

/// The errors to try are the model's size divided by these.
const ERROR_DIVISORS: [f32; 7] = [64.0, 32.0, 16.0, 11.0, 8.0, 6.0, 4.0];
/// A joint with a longer chain than this below it is never left out, which keeps the work linear.
const LONGEST_DROPPED_CHAIN: usize = 16;
/// Of a joint's bones, which it has one of for each skin, this many are tried as stand-ins.
const MOST_STAND_INS: usize = 4;
/// A reduction is kept only if it has at most this share of the bones of the one before.
const WORTHWHILE_SHARE: f32 = 0.85;
/// A rig is reduced only while code and additive layers scale it by no more than this.
const MOST_GROWTH: f32 = 1.05;

/// A bone that takes the place of others, and how far their vertices may then be off.
#[derive(Clone, Copy)]
struct StandIn {
    bone: usize,
    error: f32,
}

/// The reductions of a rig, from the finest to the coarsest.
pub(crate) fn reduce_rig(rig: &Rig, model_size: f32) -> Vec<Reduction> {
    let reducer = Reducer::new(rig);
    let errors = reducer.dropping_errors();
    let mut reductions = Vec::new();
    let mut bone_count = rig.bones.len();
    for divisor in ERROR_DIVISORS {
        let reduction = reducer.reduce(&errors, model_size / divisor);
        let kept_count = reduction.bones.len();
        if kept_count < bone_count && kept_count as f32 <= WORTHWHILE_SHARE * bone_count as f32 {
            bone_count = kept_count;
            reductions.push(reduction);
        }
    }
    reductions
}

struct Reducer<'a> {
    rig: &'a Rig<'a>,
    /// For each joint, the bones that may stand in for those below it.
    bones_of: Vec<Vec<usize>>,
}

impl<'a> Reducer<'a> {
    fn new(rig: &'a Rig) -> Self {
        let mut bones_of = vec![Vec::new(); rig.skeleton.parents.len()];
        for (index, bone) in rig.bones.iter().enumerate() {
            let of_joint = &mut bones_of[bone.joint.index()];
            if of_joint.len() < MOST_STAND_INS {
                of_joint.push(index);
            }
        }
        Self { rig, bones_of }
    }

    /// For each joint, the error of leaving it out with all below it.
    fn dropping_errors(&self) -> Vec<f32> {
        let skeleton = self.rig.skeleton;
        let mut errors = vec![0f32; skeleton.parents.len()];
        for bone in 0..self.rig.bones.len() {
            for (joint, stand_in) in self.stand_ins(bone) {
                let error = stand_in.map_or(f32::INFINITY, |stand_in| stand_in.error);
                errors[joint.index()] = errors[joint.index()].max(error);
            }
        }

        let mut chain_lengths = vec![1; skeleton.parents.len()];
        for (joint, parent) in skeleton.parents.iter().enumerate().rev() {
            if chain_lengths[joint] > LONGEST_DROPPED_CHAIN {
                errors[joint] = f32::INFINITY;
            }
            if let Some(parent) = parent {
                chain_lengths[parent.index()] = chain_lengths[parent.index()].max(chain_lengths[joint] + 1);
            }
        }
        errors
    }

    /// A bone's own joint and those above it, each with the bone's best stand-in if that joint is left out.
    fn stand_ins(&self, bone: usize) -> Vec<(JointId, Option<StandIn>)> {
        let Rig { skeleton, reach, .. } = self.rig;
        let own_joint = self.rig.bones[bone].joint;
        let mut found = Vec::new();
        // How far the bone's vertices can be from the joint at hand, in that joint's units.
        let mut extent = reach.bone_radii[bone];
        for joint in
            std::iter::once(own_joint).chain(skeleton.ancestors(own_joint)).take(LONGEST_DROPPED_CHAIN)
        {
            // In the parent's space, the vertices stay within `radius` of where the joint rests.
            let center = skeleton.rest.joints[joint.index()].translation;
            let radius = reach.ranges.strays[joint.index()] + reach.ranges.scales[joint.index()] * extent;
            let parent = skeleton.parents[joint.index()];
            found.push((
                joint,
                parent.and_then(|parent| self.best_stand_in(bone, parent, Sphere { center, radius })),
            ));
            extent = center.length() + radius;
        }
        found
    }

    /// `exact` holds the bone's vertices in the space of `parent`.
    fn best_stand_in(&self, bone: usize, parent: JointId, exact: Sphere) -> Option<StandIn> {
        let Rig { bones, reach, .. } = self.rig;
        let parent_stretch = reach.joint_bound(parent, Widening::NONE).stretch;
        let with_error = |&stand_in: &usize| {
            let to_center = Affine3A::from_translation(-exact.center) * bones[stand_in].inverse_bind;
            let error = parent_stretch * (reach.bone_boxes[bone].radius_after(&to_center) + exact.radius);
            StandIn { bone: stand_in, error }
        };
        let candidates = self.bones_of[parent.index()].iter().map(with_error);
        candidates.filter(|stand_in| stand_in.error.is_finite()).min_by(|a, b| a.error.total_cmp(&b.error))
    }

    /// Leaves out the highest joints whose `errors` are within `limit`.
    fn reduce(&self, errors: &[f32], limit: f32) -> Reduction {
        let Rig { skeleton, bones, .. } = self.rig;
        // For each joint that is left out, the highest joint at or above it that is.
        let mut dropped_with: Vec<Option<JointId>> = Vec::new();
        let mut error = 0f32;
        for joint in skeleton.joint_ids() {
            let mut top = skeleton.parents[joint.index()].and_then(|parent| dropped_with[parent.index()]);
            if top.is_none() && errors[joint.index()] <= limit {
                top = Some(joint);
                error = error.max(errors[joint.index()]);
            }
            dropped_with.push(top);
        }

        let mut kept = Vec::new();
        let mut slots = vec![0; bones.len()];
        for (index, bone) in
            bones.iter().enumerate().filter(|(_, bone)| dropped_with[bone.joint.index()].is_none())
        {
            slots[index] = kept.len() as u32;
            kept.push(*bone);
        }
        for (index, bone) in bones.iter().enumerate() {
            let Some(top) = dropped_with[bone.joint.index()] else { continue };
            if let Some((_, Some(stand_in))) =
                self.stand_ins(index).into_iter().find(|&(joint, _)| joint == top)
            {
                slots[index] = slots[stand_in.bone];
            }
        }
        let joints = JointSet::new(skeleton, kept.iter().map(|bone| bone.joint));
        Reduction { joints, bones: kept, slots, error }
    }
}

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

    for (channel, &weight) in controls.channels.iter() {
        rig.reach.allow_channel(channel, weight, &mut widening);
    }
    for layer in controls.active_layers().filter(|layer| layer.is_additive) {
        for playhead in layer.mixer.all_playheads() {
            rig.reach.allow_additive_clip(&clip_of(rig, playhead), layer.weight, &mut widening);
        }
    }
    // An offset may point one way in the exact pose, and the other way under the stand-in.
    2.0 * widening.distance
}
