//! Runs the posing jobs in their order on up to eight recipes of one rig. The recipes need have nothing else
//! in common, but a batch is quickest when they play the same clips.

use super::hierarchy::{LaneJoints, Steps};
use super::lane_pose::{LaneLocals, LanePose};
use super::mix::Mix;
use super::palettes::{LaneBounds, LanePalettes};
use crate::anim::{Skeleton, Target};
use crate::bounds::Aabb;
use crate::handle::{JointId, MorphId};
use crate::pose::ik::constraint::Constraint;
use crate::pose::ik::solver::{Solver, SolverMemory};
use crate::pose::lazy_pose::PoseSource;
use crate::pose::order::{DriverMemory, apply_drivers, needs_drivers};
use crate::pose::recipe::{BlendedJoint, Controls};
use crate::pose::rig::{JointSet, Reduction, Rig, Rows, palette_slot};
use fearless_simd::{Level, dispatch};
use glam::{Affine3A, Vec4};
use std::cell::RefCell;
use std::ops::Range;

/// Working memory, kept between frames.
#[derive(Default)]
struct Scratch {
    mix: Mix,
    solver: SolverMemory,
    drivers: DriverMemory,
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

    /// Poses from one to [`LANES`](super::lanes::LANES) sources, each in the lane of its index.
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

    /// Fills `weights`, which has one place for each blend shape.
    #[inline]
    pub fn copy_morph_weights(&self, lane: usize, weights: &mut [f32]) {
        for (weight, morph) in weights.iter_mut().zip((0..).map(MorphId)) {
            let [lanes, ..] = self.scratch.mix.pose.channel(Target::Morph(morph));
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
        let recipes = std::array::from_fn(|lane| sources[lane.min(sources.len() - 1)].recipe);
        let has_controls = sources.iter().any(|source| source.recipe.controls.is_some());

        dispatch!(level, simd => self.mix.play_clips(simd, rig, joints, &recipes));
        if has_controls {
            for (lane, source) in sources.iter().enumerate() {
                apply_local_pose(rig.skeleton, source.recipe.controls(), &mut self.mix.pose, lane);
            }
            dispatch!(level, simd => self.mix.play_layers(simd, rig, joints, &recipes));
            for (lane, source) in sources.iter().enumerate() {
                let controls = source.recipe.controls();
                apply_single_values(controls, &mut self.mix.pose, lane);
                let locals = LaneLocals { pose: &mut self.mix.pose, lane };
                apply_constraints(
                    rig.skeleton,
                    &controls.constraints,
                    source.world,
                    locals,
                    &mut self.solver,
                );
                apply_blended_joints(controls, &mut self.mix.pose, lane);
                if needs_drivers(rig, controls) {
                    let mut locals = LaneLocals { pose: &mut self.mix.pose, lane };
                    apply_drivers(rig, controls, source.world, &mut locals, &mut self.drivers);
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
        let winding_bones = rig.layout.winding_bones.iter().map(|&bone| palette_slot(reduction, bone));
        dispatch!(level, simd => self.palettes.update(simd, &self.steps, &self.joints, winding_bones));
    }
}

/// Gives one lane the host's local transforms, if it has any.
fn apply_local_pose(skeleton: &Skeleton, controls: &Controls, pose: &mut LanePose, lane: usize) {
    for (joint, local) in skeleton.joint_ids().zip(&controls.local_pose) {
        pose.set_transform(joint, lane, local);
    }
}

/// Gives one lane the single values that code has set.
fn apply_single_values(controls: &Controls, pose: &mut LanePose, lane: usize) {
    for (morph, &weight) in controls.morph_weights.iter() {
        pose.set_lane(Target::Morph(morph), lane, Vec4::splat(weight));
    }
    for (joint, local) in controls.joints.iter() {
        pose.set_transform(joint, lane, local);
    }
    for (joint, offset) in controls.joint_offsets.iter() {
        let moved = pose.transform(joint, lane).offset_by(offset);
        pose.set_transform(joint, lane, &moved);
    }
}

/// Solves one lane's IK.
fn apply_constraints(
    skeleton: &Skeleton,
    constraints: &[Constraint],
    world: &Affine3A,
    mut locals: LaneLocals,
    memory: &mut SolverMemory,
) {
    if constraints.is_empty() {
        return;
    }
    memory.clear();
    let world_to_model = world.inverse();
    let mut solver = Solver { skeleton, locals: &mut locals, memory };
    for constraint in constraints {
        solver.apply(constraint, &world_to_model);
    }
}

/// Moves one lane towards the host's pose.
fn apply_blended_joints(controls: &Controls, pose: &mut LanePose, lane: usize) {
    for &BlendedJoint { joint, local, weight } in &controls.blended_joints {
        let blended = pose.transform(joint, lane).lerp(local, weight);
        pose.set_transform(joint, lane, &blended);
    }
}
