//! The springs of one instance, and how they get from one frame to the next.
//!
//! They are stepped by whoever poses the instance, so they sleep while it is out of view. A frame is always worked out
//! afresh from the one before, so queries and draws agree however often the instance is changed between them.

use super::rig::{SpringGroup, SpringRig};
use super::step::{Forces, LinkPose, STEP_SECONDS, SpringMemory, StepKind, Tail};
use crate::pose::ik::{Locals, Solver};
use glam::{Affine3A, Mat3A, Quat, Vec3};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

/// A longer gap between two poses counts as a jump, and is cut to this many steps.
const MOST_STEPS: f64 = 12.0;

/// A frame that is within this share of a step from one counts as on it.
const TOLERANCE: f64 = 1e-3;

#[derive(Default)]
pub(crate) struct Springs {
    /// The seconds that have passed, in either direction.
    pub time: f64,
    /// In world space.
    pub wind: Vec3,
    /// Counts the host's calls of `reset_motion`.
    pub jumps: u32,
    /// Posing jobs share the scene, and no two of them have the same instance.
    simulation: Mutex<Simulation>,
}

#[derive(Default)]
struct Simulation {
    rig: Weak<SpringRig>,
    earlier: Moment,
    latest: Moment,
}

/// The springs at the time of one pose. It has no groups before the first.
#[derive(Default)]
struct Moment {
    time: f64,
    /// The steps, less than one, that have passed since the tails last moved.
    phase: f64,
    jumps: u32,
    world: Affine3A,
    groups: Vec<GroupState>,
}

/// In the model space of its moment.
#[derive(Default)]
struct GroupState {
    anchors: Vec<Affine3A>,
    tails: Vec<Tail>,
}

/// The time from the earlier moment to the latest, in steps.
struct Span {
    length: f64,
    /// The earlier moment's phase.
    phase: f64,
    whole_steps: u32,
    /// The latest moment's phase.
    remainder: f64,
    is_jump: bool,
    /// From the earlier model space to the latest, through the world.
    through_world: Affine3A,
    longest_move: f32,
}

impl Springs {
    fn simulation(&self) -> MutexGuard<'_, Simulation> {
        self.simulation.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Becomes a copy of `source`, in the memory that it has.
    pub fn copy_from(&mut self, source: &Self) {
        self.time = source.time;
        self.wind = source.wind;
        self.jumps = source.jumps;
        let mut own = self.simulation();
        let source = source.simulation();
        own.rig.clone_from(&source.rig);
        own.earlier.copy_from(&source.earlier);
        own.latest.copy_from(&source.latest);
    }

    /// Steps the springs up to their time, and adds their swing to a pose.
    pub(in crate::pose) fn swing(
        &self,
        rig: &Arc<SpringRig>,
        world: &Affine3A,
        solver: &mut Solver<impl Locals>,
        memory: &mut SpringMemory,
    ) {
        let mut simulation = self.simulation();
        if simulation.rig.as_ptr() != Arc::as_ptr(rig) {
            *simulation = Simulation { rig: Arc::downgrade(rig), ..Simulation::default() };
        }
        let Simulation { earlier, latest, .. } = &mut *simulation;
        if latest.time != self.time {
            std::mem::swap(earlier, latest);
        }

        let to_model = world.matrix3.inverse();
        let span = self.span_since(earlier, world, &to_model, rig);
        let forces = Forces { to_model: to_model * world.matrix3.x_axis.length(), wind: self.wind.into() };
        latest.time = self.time;
        latest.phase = span.remainder;
        latest.jumps = self.jumps;
        latest.world = *world;
        latest.groups.resize_with(rig.groups.len(), GroupState::default);

        for (index, (group, state)) in rig.groups.iter().zip(&mut latest.groups).enumerate() {
            read_pose(group, solver, state, memory);
            match earlier.groups.get(index) {
                Some(earlier) => state.advance_from(earlier, group, &span, &forces, memory),
                None => state.start(group, &forces, memory),
            }
            for (link, pose) in group.links.iter().zip(&memory.links) {
                solver.locals.set_rotation(link.joint, pose.rotation * pose.swing);
            }
            solver.memory.clear();
        }
    }

    fn span_since(&self, earlier: &Moment, world: &Affine3A, to_model: &Mat3A, rig: &SpringRig) -> Span {
        let elapsed = (self.time - earlier.time) / STEP_SECONDS;
        let length = elapsed.min(MOST_STEPS);
        let whole_steps = (earlier.phase + length + TOLERANCE).floor();
        let remainder = earlier.phase + length - whole_steps;

        // The translations are subtracted first, which keeps their precision far from the origin.
        let translation = *to_model * (earlier.world.translation - world.translation);
        let earlier_axes = with_scale_of(&earlier.world.matrix3, &world.matrix3);
        let has_flipped = earlier_axes.determinant() * world.matrix3.determinant() < 0.0;
        Span {
            length,
            phase: earlier.phase,
            whole_steps: whole_steps as u32,
            remainder: if remainder < TOLERANCE { 0.0 } else { remainder },
            is_jump: elapsed > MOST_STEPS + TOLERANCE || earlier.jumps != self.jumps || has_flipped,
            through_world: Affine3A { matrix3: *to_model * earlier_axes, translation },
            longest_move: rig.longest_stride * length.max(1.0) as f32,
        }
    }
}

/// `axes` at the lengths of `scaled`. Springs grow and shrink with their instance, and do not feel that as motion.
fn with_scale_of(axes: &Mat3A, scaled: &Mat3A) -> Mat3A {
    let axis = |index: usize| axes.col(index) * (scaled.col(index).length() / axes.col(index).length());
    Mat3A::from_cols(axis(0), axis(1), axis(2))
}

impl Moment {
    fn copy_from(&mut self, source: &Self) {
        let mut groups = std::mem::take(&mut self.groups);
        groups.resize_with(source.groups.len(), GroupState::default);
        for (group, source) in groups.iter_mut().zip(&source.groups) {
            group.anchors.clone_from(&source.anchors);
            group.tails.clone_from(&source.tails);
        }
        *self = Self { groups, ..*source };
    }
}

fn read_pose(
    group: &SpringGroup,
    solver: &mut Solver<impl Locals>,
    state: &mut GroupState,
    memory: &mut SpringMemory,
) {
    state.anchors.clear();
    for anchor in &group.anchors {
        state.anchors.push(anchor.map_or(Affine3A::IDENTITY, |joint| solver.in_model(joint)));
    }
    memory.links.resize(group.links.len(), LinkPose::default());
    for (link, pose) in group.links.iter().zip(&mut memory.links) {
        let animated = solver.locals.local(link.joint);
        pose.local = animated.to_affine();
        pose.rotation = animated.rotation;
        pose.swing = Quat::IDENTITY;
    }
}

impl GroupState {
    fn start(&mut self, group: &SpringGroup, forces: &Forces, memory: &mut SpringMemory) {
        self.tails.resize(group.links.len(), Tail::default());
        memory.anchors.clone_from(&self.anchors);
        memory.step(group, &mut self.tails, forces, StepKind::Start);
    }

    /// Between the two moments, the anchors are taken to have moved evenly.
    fn advance_from(
        &mut self,
        earlier: &Self,
        group: &SpringGroup,
        span: &Span,
        forces: &Forces,
        memory: &mut SpringMemory,
    ) {
        self.carry_over(earlier, group, span, memory);
        for step in 1..=span.whole_steps {
            let share = ((f64::from(step) - span.phase) / span.length).min(1.0) as f32;
            let between = |(from, to): (&Affine3A, &Affine3A)| Affine3A {
                matrix3: from.matrix3 * (1.0 - share) + to.matrix3 * share,
                translation: from.translation.lerp(to.translation, share),
            };
            memory.anchors.clear();
            memory.anchors.extend(memory.earlier_anchors.iter().zip(&self.anchors).map(between));
            memory.step(group, &mut self.tails, forces, StepKind::Whole);
        }
        if span.remainder > 0.0 || span.whole_steps == 0 {
            memory.anchors.clone_from(&self.anchors);
            memory.step(group, &mut self.tails, forces, StepKind::Partial(span.remainder as f32));
        }
    }

    /// Brings the earlier tails and anchors into the present model space. They stay where they were in the world or against
    /// the centre. After a jump they stay where they were on the body, and so feel nothing of it.
    fn carry_over(&mut self, earlier: &Self, group: &SpringGroup, span: &Span, memory: &mut SpringMemory) {
        let along_with = |anchor: usize| self.anchors[anchor] * earlier.anchors[anchor].inverse();
        let carry = group.center.map_or(span.through_world, along_with);
        memory.earlier_anchors.clear();
        memory.earlier_anchors.extend(earlier.anchors.iter().map(|anchor| carry * *anchor));

        let is_near = |(from, to): (&Affine3A, &Affine3A)| {
            from.translation.distance(to.translation) < span.longest_move
        };
        let has_jumped = span.is_jump || !memory.earlier_anchors.iter().zip(&self.anchors).all(is_near);
        if has_jumped {
            memory.earlier_anchors.clone_from(&self.anchors);
        }

        self.tails.clear();
        for (link, tail) in group.links.iter().zip(&earlier.tails) {
            let carry = if has_jumped { along_with(link.anchor) } else { carry };
            self.tails.push(Tail {
                position: carry.transform_point3a(tail.position),
                previous: carry.transform_point3a(tail.previous),
            });
        }
    }
}
