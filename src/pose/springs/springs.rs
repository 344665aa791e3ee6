//! The springs of one instance, and how they get from one frame to the next.
//!
//! They are stepped by whoever poses the instance, so they sleep while it is out of view. A frame is always worked out
//! afresh from the one before, so queries and draws agree however often the instance is changed between them.

use super::chain::{PlacedCollider, SetBounds};
use super::spring_rig::{Parent, Spring, SpringGroup, SpringRig};
use crate::pose::ik::solver::{Locals, Solver, shortest_arc};
use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

/// A longer gap between two poses counts as a jump, and is cut to this many steps.
const MOST_STEPS: f64 = 12.0;
/// A frame that is within this share of a step from one counts as on it.
const TOLERANCE: f64 = 1e-3;
/// VRM's numbers are made for steps of this many seconds.
const STEP_SECONDS: f64 = 1.0 / 60.0;

#[derive(Default)]
pub(crate) struct Springs {
    /// The seconds that have passed, in either direction.
    pub time: f64,
    /// The number of the scene's step, which tells moments apart while time stands still.
    pub scene_step: u32,
    /// In world space.
    pub wind: Vec3,
    /// Counts the host's calls of `reset_motion`.
    pub jumps: u32,
    /// Takes the place of the model's, while some of those hang from hidden garments.
    pub worn: Option<Arc<SpringRig>>,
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
    scene_step: u32,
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
        self.scene_step = source.scene_step;
        self.wind = source.wind;
        self.jumps = source.jumps;
        self.worn.clone_from(&source.worn);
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
        let rig = self.worn.as_ref().unwrap_or(rig);
        let mut simulation = self.simulation();
        if simulation.rig.as_ptr() != Arc::as_ptr(rig) {
            *simulation = Simulation { rig: Arc::downgrade(rig), ..Simulation::default() };
        }
        let Simulation { earlier, latest, .. } = &mut *simulation;
        if (latest.time, latest.scene_step) != (self.time, self.scene_step) {
            std::mem::swap(earlier, latest);
        }

        let to_model = world.matrix3.inverse();
        let span = self.span_since(earlier, world, &to_model, rig);
        let forces = Forces { to_model: to_model * world.matrix3.x_axis.length(), wind: self.wind.into() };
        latest.time = self.time;
        latest.phase = span.remainder;
        latest.scene_step = self.scene_step;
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
            remainder,
            is_jump: elapsed == 0.0
                || elapsed > MOST_STEPS + TOLERANCE
                || earlier.jumps != self.jumps
                || has_flipped,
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
        if span.remainder > TOLERANCE || span.whole_steps == 0 {
            memory.anchors.clone_from(&self.anchors);
            memory.step(group, &mut self.tails, forces, StepKind::Partial(span.remainder.max(0.0) as f32));
        }
    }

    /// Brings the earlier tails and anchors into the present model space. They stay where they were in the world or against
    /// the centre. After a jump, and while frozen, they stay where they were on the body, and so feel nothing of it.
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

/// Where the end of a link is, and where it was one step before.
#[derive(Clone, Copy, Default)]
struct Tail {
    pub position: Vec3A,
    pub previous: Vec3A,
}

/// Working memory, for one group at a time.
#[derive(Default)]
pub(crate) struct SpringMemory {
    /// Where the anchors were at the earlier moment, in the present model space.
    pub(super) earlier_anchors: Vec<Affine3A>,
    /// Where they are at the step.
    pub(super) anchors: Vec<Affine3A>,
    pub(super) links: Vec<LinkPose>,
    colliders: PlacedColliders,
}

/// A group's colliders, where they are at a step.
#[derive(Default)]
struct PlacedColliders {
    shapes: Vec<PlacedCollider>,
    /// For each of the group's collider sets.
    set_bounds: Vec<SetBounds>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct LinkPose {
    /// As the animation has it.
    pub local: Affine3A,
    pub rotation: Quat,
    /// What the latest step has added to that rotation.
    pub swing: Quat,
    /// After a step, it has the swing only if the link has children.
    pub in_model: Affine3A,
    /// From the joint towards its tail, in model space.
    pub to_tail: Vec3A,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum StepKind {
    /// Puts the tails at rest.
    Start,
    Whole,
    /// Shows the way to the next step, this far along, and leaves the tails as they are.
    Partial(f32),
}

/// The pulls from outside.
pub(super) struct Forces {
    /// Takes them from the world to model space, and keeps their strength.
    pub to_model: Mat3A,
    /// In world space.
    pub wind: Vec3A,
}

impl SpringMemory {
    /// `self.anchors` and the animated part of `self.links` must be set.
    fn step(&mut self, group: &SpringGroup, tails: &mut [Tail], forces: &Forces, kind: StepKind) {
        let PlacedColliders { shapes, set_bounds } = &mut self.colliders;
        shapes.clear();
        shapes
            .extend(group.colliders.iter().map(|(collider, anchor)| collider.placed(&self.anchors[*anchor])));
        set_bounds.clear();
        set_bounds.extend(group.collider_sets.iter().map(|set| SetBounds::new(set, shapes)));

        // Each loop is short and its links are independent, so the CPU can work on several at once.
        for level in &group.levels {
            for index in level.clone() {
                let parent = match group.links[index].parent {
                    Parent::Anchor(anchor) => &self.anchors[anchor],
                    Parent::Link(parent) => &self.links[parent].in_model,
                };
                self.links[index].in_model = *parent * self.links[index].local;
            }

            let links = &group.links[level.clone()];
            let poses = &mut self.links[level.clone()];
            for ((link, pose), tail) in links.iter().zip(&mut *poses).zip(&mut tails[level.clone()]) {
                if let Some(spring) = &link.spring {
                    pose.to_tail =
                        move_tail(group, spring, &pose.in_model, tail, &self.colliders, forces, kind);
                }
            }
            for (link, pose) in links.iter().zip(&mut *poses) {
                if let Some(spring) = &link.spring {
                    pose.swing = turn_to_tail(spring, pose);
                }
            }
            for (link, pose) in links.iter().zip(poses) {
                if link.has_children {
                    pose.in_model.matrix3 *= Mat3A::from_quat(pose.swing);
                }
            }
        }
    }
}

/// Returns the way from the joint to the moved tail, at any length. `unswung` is the joint without its swing.
#[inline(always)]
fn move_tail(
    group: &SpringGroup,
    spring: &Spring,
    unswung: &Affine3A,
    tail: &mut Tail,
    colliders: &PlacedColliders,
    forces: &Forces,
    kind: StepKind,
) -> Vec3A {
    let settings = &spring.settings;
    let head = unswung.translation;
    let at_rest = unswung.matrix3 * Vec3A::from(settings.tail);
    let length = at_rest.length();
    if kind == StepKind::Start || !tail.position.is_finite() {
        *tail = Tail { position: head + at_rest, previous: head + at_rest };
        return at_rest;
    }

    let inertia = (tail.position - tail.previous) * (1.0 - settings.drag);
    let pull = at_rest * (settings.stiffness / length)
        + forces.to_model * (Vec3A::from(settings.gravity) + forces.wind);
    let share = if let StepKind::Partial(share) = kind { share } else { 1.0 };
    let mut to_tail = tail.position - head + share * (inertia + pull * STEP_SECONDS as f32);

    let mut position = head + to_tail.normalize() * length;
    for set in spring.collider_sets.clone() {
        if !colliders.set_bounds[set].may_touch(position, settings.radius) {
            continue;
        }
        for &collider in &group.collider_sets[set] {
            if let Some(push) = colliders.shapes[collider as usize].push(position, settings.radius) {
                to_tail = position + push - head;
                position = head + to_tail.normalize() * length;
            }
        }
    }
    if kind == StepKind::Whole {
        *tail = Tail { position, previous: tail.position };
    }
    to_tail
}

/// The turn in the joint's own space that points it at its tail.
#[inline(always)]
fn turn_to_tail(spring: &Spring, pose: &LinkPose) -> Quat {
    // Under an even scale, the transpose is the inverse but for its length.
    let own = pose.in_model.matrix3.transpose() * pose.to_tail;
    let along = spring.axis.dot(own);
    let unscaled = if along > 0.0 {
        Quat::from_vec4(spring.axis.cross(own).extend(own.length() + along))
    } else {
        shortest_arc(spring.axis.into(), own.normalize().into())
    };
    let swing = unscaled.normalize();
    if swing.is_finite() { swing } else { Quat::IDENTITY }
}
