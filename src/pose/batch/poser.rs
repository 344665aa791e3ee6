//! Runs the posing jobs in their order on up to eight recipes of one rig. The recipes need have nothing else
//! in common, but a batch is quickest when they play the same clips.

use super::hierarchy::LaneJoints;
use super::lane_pose::LaneLocals;
use super::mix::Mix;
use super::overrides::{apply_constraints, apply_local_pose, apply_single_values};
use super::palettes::LanePalettes;
use crate::anim::Target;
use crate::bounds::Aabb;
use crate::handle::{JointId, MorphId};
use crate::pose::joint_path::JointPath;
use crate::pose::lazy::PoseSource;
use crate::pose::rig::{JointSet, Rig, Rows};
use fearless_simd::{Level, dispatch, prelude::*};
use glam::Affine3A;
use std::cell::RefCell;
use std::ops::Range;

/// Working memory, kept between frames.
#[derive(Default)]
struct Scratch {
    mix: Mix,
    path: JointPath,
    joints: LaneJoints,
    palettes: LanePalettes,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// Poses one batch after another, and holds the results of the last.
pub(crate) struct BatchPoser<'a> {
    rig: &'a Rig<'a>,
    scratch: &'a mut Scratch,
}

/// Which joints the caller may ask for after a batch.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum WantedJoints {
    None,
    All,
}

impl BatchPoser<'_> {
    /// Lends `work` a poser for `rig`.
    pub fn with(rig: &Rig, work: impl FnOnce(&mut BatchPoser)) {
        SCRATCH.with_borrow_mut(|scratch| {
            scratch.mix.load_rig(rig.skeleton);
            scratch.joints.load_rig(rig.skeleton);
            work(&mut BatchPoser { rig, scratch });
        });
    }

    /// Poses from one to [`LANES`] sources, each in the lane of its index.
    pub fn pose(&mut self, sources: &[PoseSource], wanted: WantedJoints) {
        // The tip of an IK chain may have no bone.
        let needs_all =
            wanted == WantedJoints::All || sources.iter().any(|source| source.recipe.reads_world());
        let layout = self.rig.layout;
        let joints = if needs_all { &layout.all_joints } else { &layout.skinned_joints };
        dispatch!(Level::new(), simd => self.scratch.pose(simd, self.rig, joints, sources));
    }

    /// The palettes of some lanes, one after another.
    #[inline]
    pub fn palettes(&self, lanes: Range<usize>) -> &[Rows] {
        self.scratch.palettes.rows(lanes)
    }

    /// A model-space box around the pose.
    #[inline]
    pub fn bounds(&self, lane: usize) -> Aabb {
        self.scratch.palettes.bounds(lane)
    }

    /// Whether the pose turns any mesh inside out.
    #[inline]
    pub fn is_mirrored(&self, lane: usize) -> bool {
        self.scratch.palettes.is_mirrored(lane)
    }

    /// Fills `weights`, which has one place for each blend shape.
    #[inline]
    pub fn copy_morph_weights(&self, lane: usize, weights: &mut [f32]) {
        for (weight, morph) in weights.iter_mut().zip((0..).map(MorphId)) {
            let [lanes, ..] = self.scratch.mix.pose.channel(Target::Morph(morph));
            *weight = lanes.0[lane];
        }
    }

    /// A joint in model space, after a batch with [`WantedJoints::All`].
    #[inline]
    pub fn joint(&self, lane: usize, joint: JointId) -> Affine3A {
        self.scratch.joints.joint(joint, lane)
    }
}

impl Scratch {
    #[inline(always)]
    fn pose<S: Simd>(&mut self, simd: S, rig: &Rig, joints: &JointSet, sources: &[PoseSource]) {
        // Spare lanes repeat the last recipe, which adds no clip to the batch.
        let recipes = std::array::from_fn(|lane| sources[lane.min(sources.len() - 1)].recipe);
        let has_controls = sources.iter().any(|source| source.recipe.controls.is_some());

        self.mix.play_clips(simd, rig, joints, &recipes);
        if has_controls {
            for (lane, source) in sources.iter().enumerate() {
                apply_local_pose(rig.skeleton, source.recipe.controls(), &mut self.mix.pose, lane);
            }
            self.mix.play_layers(simd, rig, joints, &recipes);
            for (lane, source) in sources.iter().enumerate() {
                let controls = source.recipe.controls();
                apply_single_values(controls, &mut self.mix.pose, lane);
                let locals = LaneLocals { pose: &mut self.mix.pose, lane };
                apply_constraints(rig.skeleton, &controls.constraints, source.world, locals, &mut self.path);
            }
        }

        self.joints.update(simd, rig.skeleton, joints, &self.mix.pose);
        if has_controls {
            for (lane, source) in sources.iter().enumerate() {
                self.joints.apply_model_pose(&source.recipe.controls().model_pose, lane);
            }
        }
        self.palettes.update(simd, rig, &self.mix.pose, &self.joints);
    }
}
