//! Runs the posing jobs in their order on up to eight recipes of one rig. The recipes need have nothing else
//! in common, but a batch is quickest when they play the same clips.

use super::hierarchy::{LaneJoints, Steps};
use super::ik;
use super::lane_pose::LaneLocals;
use super::lanes::LANES;
use super::mix::Mix;
use super::palettes::{LaneBounds, LanePalettes};
use super::springs::Swinger;
use crate::anim::Target;
use crate::bounds::Aabb;
use crate::handle::{ChannelId, JointId};
use crate::pose::algebra::Rows;
use crate::pose::ik::solver::SolverMemory;
use crate::pose::order::{ORDER, PoseStep, steps_with_work};
use crate::pose::recipe::{PoseSource, Recipe};
use crate::pose::reduction::Reduction;
use crate::pose::rig::{JointSet, Rig};
use crate::pose::springs::springs::Asker;
use fearless_simd::{Level, dispatch};
use glam::Affine3A;
use std::cell::RefCell;
use std::ops::Range;

/// Working memory, kept between frames.
#[derive(Default)]
struct Scratch {
    mix: Mix,
    solver: SolverMemory,
    swinger: Swinger,
    steps: Steps,
    joints: LaneJoints,
    palettes: LanePalettes,
    bounds: LaneBounds,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// Poses one batch after another, and holds the results of the last.
pub(crate) struct BatchPoser<'a> {
    rig: &'a Rig<'a>,
    joints: &'a JointSet,
    reduction: Option<&'a Reduction>,
    scratch: &'a mut Scratch,
}

impl BatchPoser<'_> {
    /// Lends `work` a poser for `rig`. Joints that are not among `joints` stay at rest. Under a
    /// `reduction`, palettes have only its bones, and there are no boxes.
    pub fn with(
        rig: &Rig,
        joints: &JointSet,
        reduction: Option<&Reduction>,
        work: impl FnOnce(&mut BatchPoser),
    ) {
        SCRATCH.with_borrow_mut(|scratch| {
            scratch.mix.load_rig(rig.skeleton);
            scratch.steps.load_rig(rig.skeleton);
            work(&mut BatchPoser { rig, joints, reduction, scratch });
        });
    }

    /// Poses from one to [`LANES`] sources, each in the lane of its index.
    pub fn pose(&mut self, sources: &[PoseSource]) {
        self.scratch.pose(self.rig, self.joints, self.reduction, sources);
    }

    /// The palettes of some lanes, one after another.
    #[inline]
    pub fn palettes(&self, lanes: Range<usize>) -> &[Rows] {
        self.scratch.palettes.rows(lanes)
    }

    /// Works out the boxes of the last batch. Few poses need one, so [`pose`](Self::pose) leaves them out.
    pub fn enclose(&mut self) {
        let Scratch { bounds, mix, steps, joints, .. } = &mut *self.scratch;
        dispatch!(Level::new(), simd => bounds.update(simd, self.rig, &mix.pose, steps, joints));
    }

    /// A model-space box around the pose, after [`enclose`](Self::enclose).
    #[inline]
    pub fn bounds(&self, lane: usize) -> Aabb {
        self.scratch.bounds.bounds(lane)
    }

    /// Whether the pose turns any mesh inside out.
    #[inline]
    pub fn is_mirrored(&self, lane: usize) -> bool {
        self.scratch.palettes.is_mirrored(lane)
    }

    /// Fills `weights`, which has one place for each channel.
    #[inline]
    pub fn copy_channels(&self, lane: usize, weights: &mut [f32]) {
        for (weight, channel) in weights.iter_mut().zip((0..).map(ChannelId)) {
            let [lanes, ..] = self.scratch.mix.pose.property(Target::Channel(channel));
            *weight = lanes.0[lane];
        }
        self.rig.drivers.finish_weights(self.rig.skeleton, weights);
    }

    /// A joint in model space.
    #[inline]
    pub fn joint(&self, lane: usize, joint: JointId) -> Affine3A {
        self.scratch.joints.joint(self.scratch.steps.joint(joint), lane)
    }
}

impl Scratch {
    /// Each job is compiled for the CPU by itself, which leaves it all the registers.
    fn pose(&mut self, rig: &Rig, joints: &JointSet, reduction: Option<&Reduction>, sources: &[PoseSource]) {
        let level = Level::new();
        // Spare lanes repeat the last recipe, which adds no clip to the batch.
        let recipes: [&Recipe; LANES] =
            std::array::from_fn(|lane| sources[lane.min(sources.len() - 1)].recipe);
        let has_controls = sources.iter().any(|source| source.recipe.controls.is_some());

        let mut work = [0; LANES];
        for (work, source) in work.iter_mut().zip(sources).filter(|_| has_controls) {
            *work = steps_with_work(source.recipe.controls());
        }
        let any_work = work.iter().fold(0, |all, own| all | own);

        for (index, step) in ORDER.into_iter().enumerate() {
            match step {
                PoseStep::Clips => dispatch!(level, simd => self.mix.play_clips(simd, rig, joints, &recipes)),
                _ if !has_controls => break,
                PoseStep::Layers => {
                    dispatch!(level, simd => self.mix.play_layers(simd, rig, joints, &recipes));
                }
                _ if any_work & 1 << index == 0 => {}
                PoseStep::Ik => {
                    let reduction = reduction.filter(|kept| !kept.is_exact);
                    ik::solve(rig.skeleton, sources, reduction, &mut self.mix.pose, &mut self.solver);
                }
                PoseStep::Springs if reduction.is_some_and(|kept| !kept.is_exact && !kept.has_drivers) => {}
                PoseStep::Springs => self.swinger.swing(rig, sources, &mut self.mix.pose, Asker::Batch),
                // The other steps differ too much from one instance to the next to share lanes.
                _ => {
                    for (lane, &source) in
                        sources.iter().enumerate().filter(|&(lane, _)| work[lane] & 1 << index != 0)
                    {
                        step.apply(
                            rig,
                            source,
                            reduction.filter(|kept| !kept.is_exact),
                            &mut LaneLocals { pose: &mut self.mix.pose, lane },
                            &mut self.solver,
                        );
                    }
                }
            }
        }

        if self.mix.has_new_targets() {
            self.steps.include(self.mix.pose.written().iter().copied());
        }
        if sources.iter().any(|source| !source.recipe.controls().model_pose.is_empty()) {
            self.steps.include(rig.skeleton.joint_ids().map(Target::Rotation));
        }
        self.steps.fold(rig.skeleton, reduction.map_or(rig.bones, |reduction| &reduction.bones));
        dispatch!(level, simd => self.joints.update(simd, &self.steps, &self.mix.pose));
        if has_controls {
            for (lane, source) in sources.iter().enumerate() {
                self.joints.apply_model_pose(&source.recipe.controls().model_pose, lane);
            }
        }
        let winding_bones =
            reduction.map_or(&rig.layout.winding_bones, |kept| &kept.winding_bones).iter().copied();
        dispatch!(level, simd => self.palettes.update(simd, &self.steps, &self.joints, winding_bones));
    }
}
