//! One instance's pose for queries: worked out as far as it is asked for, and kept until it changes.

use super::batch::springs::swing_alone;
use super::ik::solver::{Locals, Solver, SolverMemory};
use super::order::{PoseStep, steps_after_ik};
use super::recipe::{PoseSource, Recipe};
use super::reference::{channel_value, local_transform};
use super::rig::Rig;
use crate::anim::{Pose, Skeleton, Transform, fill_palette};
use crate::bounds::Aabb;
use crate::handle::JointId;
use glam::{Affine3A, Quat};

/// The part of a pose that a change to its recipe leaves out of date.
#[derive(Clone, Copy)]
pub(crate) enum Outdated {
    Channels,
    Joint(JointId),
    /// The constraints from this index on.
    Constraints(usize),
    BlendedJoints,
}

/// Every call takes the same rig and source, until [`restart`](Self::restart) or [`forget`](Self::forget)
/// announces a change.
#[derive(Default)]
pub(crate) struct LazyPose {
    locals: Pose,
    /// For each joint, whether `locals` has its transform yet.
    is_sampled: Vec<bool>,
    /// For each constraint that has been applied to `locals`, where its saved rotations begin.
    solved: Vec<usize>,
    solver: SolverMemory,
    has_all_locals: bool,
    /// `locals` with a host's pose blended in, and after the model's drivers.
    finished: Pose,
    steps: SolverMemory,
    skin: SkinPose,
    has_skin: bool,
}

/// A pose in the form that moves vertices.
pub(crate) struct SkinPose {
    /// Every joint in model space.
    pub joints: Vec<Affine3A>,
    pub palette: Vec<Affine3A>,
    pub channels: Vec<f32>,
    /// The blend shapes among those.
    pub morph_weights: Vec<f32>,
    /// Each bone's box before it is posed, grown by the blend shapes.
    pub boxes: Vec<Aabb>,
    pub bounds: Aabb,
}

impl Default for SkinPose {
    fn default() -> Self {
        Self {
            joints: Vec::new(),
            palette: Vec::new(),
            channels: Vec::new(),
            morph_weights: Vec::new(),
            boxes: Vec::new(),
            bounds: Aabb::EMPTY,
        }
    }
}

impl LazyPose {
    /// Forgets everything.
    pub fn restart(&mut self, skeleton: &Skeleton) {
        self.locals.joints.resize(skeleton.parents.len(), Transform::IDENTITY);
        self.is_sampled.clear();
        self.is_sampled.resize(skeleton.parents.len(), false);
        self.solved.clear();
        self.solver.clear();
        self.has_all_locals = false;
        self.has_skin = false;
    }

    /// Forgets one part, and keeps the rest.
    pub fn forget(&mut self, skeleton: &Skeleton, outdated: Outdated) {
        self.has_all_locals = false;
        self.has_skin = false;
        match outdated {
            Outdated::Channels | Outdated::BlendedJoints => {}
            Outdated::Constraints(first) => self.undo_constraints(skeleton, first),
            Outdated::Joint(joint) => {
                self.undo_constraints(skeleton, 0);
                self.is_sampled[joint.index()] = false;
                self.solver.path.forget(skeleton, joint);
            }
        }
    }

    fn undo_constraints(&mut self, skeleton: &Skeleton, first: usize) {
        let Some(&first_saved) = self.solved.get(first) else { return };
        self.solved.truncate(first);
        for saved in self.solver.saved.drain(first_saved..).rev() {
            self.locals.joints[saved.joint.index()].rotation = saved.rotation;
            self.solver.path.forget(skeleton, saved.joint);
        }
    }

    /// One joint in model space. Only its ancestors are sampled, and the joints of constraints before it.
    pub fn joint(&mut self, rig: &Rig, source: PoseSource, joint: JointId) -> Affine3A {
        if let Some(&from_host) = source.recipe.controls().model_pose.get(joint.index()) {
            return from_host;
        }
        let is_left_alone =
            source.recipe.controls().blended_joints.is_empty() && !rig.driven_joints[joint.index()];
        if self.has_skin || (has_steps_after_ik(source) && !is_left_alone) {
            return self.skin(rig, source).joints[joint.index()];
        }
        self.solve_through(rig, source, joint);
        let mut locals = LazyLocals::new(rig, source.recipe, &mut self.locals, &mut self.is_sampled);
        self.solver.path.in_model(rig.skeleton, &mut locals, joint)
    }

    /// Applies the constraints that may move `joint` or any joint before it.
    fn solve_through(&mut self, rig: &Rig, source: PoseSource, joint: JointId) {
        let unsolved = &source.recipe.controls().constraints[self.solved.len()..];
        let needed = &unsolved[..unsolved.partition_point(|constraint| constraint.top <= joint)];
        if needed.is_empty() {
            return;
        }

        let world_to_model = source.world.inverse();
        let mut locals = LazyLocals::new(rig, source.recipe, &mut self.locals, &mut self.is_sampled);
        let mut solver = Solver { skeleton: rig.skeleton, locals: &mut locals, memory: &mut self.solver };
        for constraint in needed {
            self.solved.push(solver.memory.saved.len());
            solver.apply(constraint, &world_to_model);
        }
    }

    /// Every local transform and blend-shape weight.
    pub fn locals(&mut self, rig: &Rig, source: PoseSource) -> &Pose {
        self.animated_locals(rig, source);
        if !has_steps_after_ik(source) {
            return &self.locals;
        }
        self.finished.clone_from(&self.locals);
        for step in steps_after_ik().filter(|step| step.has_work(source.recipe.controls())) {
            if step == PoseStep::Springs {
                swing_alone(rig, source, &mut self.finished);
            } else {
                step.apply(rig, source, None, &mut self.finished, &mut self.steps);
            }
        }
        &self.finished
    }

    /// [`Self::locals`] before a host's pose is blended in.
    pub fn animated_locals(&mut self, rig: &Rig, source: PoseSource) -> &Pose {
        if self.has_all_locals {
            return &self.locals;
        }
        let controls = source.recipe.controls();
        if let Some(last) = controls.constraints.last()
            && controls.model_pose.is_empty()
        {
            self.solve_through(rig, source, last.top);
        }
        let mut locals = LazyLocals::new(rig, source.recipe, &mut self.locals, &mut self.is_sampled);
        for joint in rig.skeleton.joint_ids() {
            locals.sample(joint);
        }

        let channels = rig.skeleton.channels.iter();
        self.locals.channels.clear();
        self.locals.channels.extend(channels.map(|(channel, _)| channel_value(rig, source.recipe, channel)));
        rig.skeleton.channels.list_shapes(&self.locals.channels, &mut self.locals.morph_weights);
        self.has_all_locals = true;
        &self.locals
    }

    /// The whole pose.
    pub fn skin(&mut self, rig: &Rig, source: PoseSource) -> &SkinPose {
        if self.has_skin {
            return &self.skin;
        }
        self.locals(rig, source);
        let locals = if has_steps_after_ik(source) { &self.finished } else { &self.locals };
        let skin = &mut self.skin;
        let from_host = &source.recipe.controls().model_pose;
        if from_host.is_empty() {
            rig.skeleton.to_model_space(&locals.joints, &mut skin.joints);
        } else {
            skin.joints.clone_from(from_host);
        }

        fill_palette(rig.bones, &skin.joints, &mut skin.palette);
        skin.channels.clone_from(&locals.channels);
        rig.drivers.finish_weights(rig.skeleton, &mut skin.channels);
        rig.skeleton.channels.list_shapes(&skin.channels, &mut skin.morph_weights);
        skin.bounds = rig.joint_boxes.posed_bounds(&skin.palette, &skin.channels, &mut skin.boxes);
        self.has_skin = true;
        &self.skin
    }
}

fn has_steps_after_ik(source: PoseSource) -> bool {
    let controls = source.recipe.controls();
    !controls.blended_joints.is_empty() || controls.needs_drivers()
}

/// Local transforms that are sampled when they are first read.
struct LazyLocals<'a> {
    rig: &'a Rig<'a>,
    recipe: &'a Recipe,
    joints: &'a mut [Transform],
    is_sampled: &'a mut [bool],
}

impl<'a> LazyLocals<'a> {
    fn new(rig: &'a Rig, recipe: &'a Recipe, pose: &'a mut Pose, is_sampled: &'a mut [bool]) -> Self {
        Self { rig, recipe, joints: &mut pose.joints, is_sampled }
    }

    fn sample(&mut self, joint: JointId) {
        if !self.is_sampled[joint.index()] {
            self.joints[joint.index()] = local_transform(self.rig, self.recipe, joint);
            self.is_sampled[joint.index()] = true;
        }
    }
}

impl Locals for LazyLocals<'_> {
    fn local(&mut self, joint: JointId) -> Transform {
        self.sample(joint);
        self.joints[joint.index()]
    }

    fn set_rotation(&mut self, joint: JointId, rotation: Quat) {
        self.sample(joint);
        self.joints[joint.index()].rotation = rotation;
    }
}
