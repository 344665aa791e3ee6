//! Sets the hips and both legs so that the feet are where [`Foot`] puts them.
//!
//! The result is a few offsets on top of the animation, so drawing solves nothing.

use super::foot::{Damped, Foot};
use super::footing::Ground;
use super::moment::Moment;
use super::sole::{Boot, Sole};
use crate::anim::{Transform, rotation_of, shortest};
use crate::handle::JointId;
use crate::overrides::Overrides;
use crate::pose::ik::solver::{Locals, Solver, SolverMemory};
use crate::pose::recipe::{PoseSource, Recipe};
use crate::pose::reference::local_transform;
use crate::pose::rig::Rig;
use glam::{Affine3A, Mat3A, Quat, Vec3};

/// After a longer step in seconds, or a longer move in lengths of a leg, the feet start afresh.
const LONGEST_STEP: f64 = 0.5;
const LONGEST_MOVE: f32 = 2.0;
/// How fast the hips follow the feet, in radians a second, and how much faster for each length of a leg that the body goes in a second.
const HIPS_RATE: f32 = 12.0;
const HIPS_RATE_BY_SPEED: f32 = 1.5;
/// The same for their idea of how fast they descend, which evens out single stairs.
const CLIMB_RATE: f32 = 6.0;
/// A leg is straightened to this share of its length, unless the animation has it straighter.
const STRAIGHTEST: f32 = 0.995;
/// The hips sink by at most this share of a leg's length for a foot that is locked far away.
const DEEPEST_CROUCH: f32 = 0.15;
/// They stay this share of a leg's length above an ankle, unless the animation has it higher.
const TIGHTEST_FOLD: f32 = 0.3;
/// For that, they may pull a foot up by this many times the height that the animation gives it.
const SLACK: f32 = 3.0;
/// A knee that stands out by less than this share of a leg's length is led ahead by the rest, so that a straight one bends right.
const KNEE_LEAD: f32 = 0.05;

/// What planting knows of a humanoid. Lengths and heights are in model space.
pub(crate) struct Legs {
    /// The lowest joint that carries the whole body.
    pub top: JointId,
    pub legs: [Leg; 2],
    pub up: Vec3,
    /// The height of the floor that its clips stand on.
    pub floor: f32,
    pub length: f32,
}

pub(crate) struct Leg {
    /// The thigh, the shin and the foot. The foot need not hang from the shin.
    pub joints: [JointId; 3],
    pub boot: Boot,
    /// In the thigh's space.
    pub knee_ahead: Vec3,
}

/// What is carried from one frame to the next.
#[derive(Default)]
pub(crate) struct Planter {
    pub last: Option<Stance>,
    pub feet: [Foot; 2],
    pub hips: Hips,
    /// Working memory.
    solver: SolverMemory,
    joints: Vec<PlantedJoint>,
}

#[derive(Default)]
pub(crate) struct Hips {
    /// The y of the floor that they stand over.
    pub floor: Damped<f32>,
    /// How fast the instance has lately been rising over its ground.
    pub climb: Damped<f32>,
}

/// Where the instance stood, and when.
#[derive(Clone, Copy)]
pub(crate) struct Stance {
    pub time: f64,
    pub place: Vec3,
    pub heading: f32,
}

struct PlantedJoint {
    joint: JointId,
    animated: Transform,
    planted: Transform,
}

/// A leg as the animation has it, in model space.
struct AnimatedLeg {
    thigh: Vec3,
    pole: Vec3,
    foot: Affine3A,
    foot_parent: Affine3A,
    ankle_on_shin: Vec3,
    /// How far the ankle may be from the thigh.
    reach: f32,
}

impl Planter {
    /// Follows the feet to the scene time `now`. The recipe must have no planting.
    pub fn advance(
        &mut self,
        rig: &Rig,
        legs: &Legs,
        PoseSource { recipe, world }: PoseSource,
        now: f64,
        ground_under: &mut dyn FnMut(Vec3) -> Option<Ground>,
    ) {
        self.joints.clear();
        self.solver.clear();
        let moment = self.moment(legs, world, now);
        let mut locals = PlantedLocals { rig, recipe, joints: &mut self.joints };
        let mut solver = Solver { skeleton: rig.skeleton, locals: &mut locals, memory: &mut self.solver };
        let animated = legs.legs.each_ref().map(|leg| AnimatedLeg::new(leg, legs.length, &mut solver));

        let mut contacts = [0, 1].map(|side| {
            let boot = &legs.legs[side].boot;
            let joints = boot.joints.map(|joint| world * solver.in_model(joint));
            let sole = Sole::new(boot, joints, moment.place.y, moment.scale);
            self.feet[side].observe(boot, sole, &moment)
        });
        for (side, contact) in contacts.iter_mut().enumerate() {
            let other = self.feet[1 - side];
            self.feet[side].decide(&other, contact, &moment);
            self.feet[side].advance(contact, &moment, ground_under);
        }

        let to_model = world.inverse();
        let ankles = self
            .feet
            .each_ref()
            .map(|foot| to_model.transform_point3(foot.place(foot.sole.ankle(), &moment)));
        // One unit of the world's height.
        let up = to_model.transform_vector3(Vec3::Y);
        let shift = up * self.hips.rise(&self.feet, &moment, &animated, &ankles, up);

        shift_joint(&mut solver, legs.top, shift);
        for (side, foot) in self.feet.iter_mut().enumerate() {
            let turn = to_model.matrix3 * Mat3A::from_quat(foot.turn()) * world.matrix3;
            let leg = &legs.legs[side];
            animated[side].solve(leg, &mut solver, ankles[side], shift, up.normalize(), &turn);
            foot.placed = leg.boot.joints.map(|joint| world * solver.in_model(joint));
            shift_joint(
                &mut solver,
                leg.joints[2],
                to_model.transform_vector3(foot.correct(&contacts[side], &moment)),
            );
        }
    }

    /// Adds the offsets that give `weight` of the last result.
    pub fn write_offsets(&self, weight: f32, offsets: &mut Overrides<JointId, Transform>) {
        for PlantedJoint { joint, animated, planted } in &self.joints {
            if planted != animated && planted.is_finite() {
                offsets.set(*joint, planted.difference(animated, weight));
            }
        }
    }

    pub fn restart(&mut self) {
        self.last = None;
        (self.feet, self.hips) = Default::default();
    }

    fn moment(&mut self, legs: &Legs, world: &Affine3A, time: f64) -> Moment {
        let place = world.transform_point3(legs.up * legs.floor);
        let scale = world.transform_vector3(legs.up).length();
        let leg_length = scale * legs.length;
        let level = world.transform_vector3(legs.up.any_orthonormal_vector());
        let now = Stance { time, place, heading: level.x.atan2(level.z) };
        let follows = |last: &Stance| {
            (0.0..LONGEST_STEP).contains(&(time - last.time))
                && last.place.distance(place) < LONGEST_MOVE * leg_length
        };
        let last = self.last.replace(now).filter(follows);

        let seconds = last.map(|last| (time - last.time) as f32);
        let last = last.unwrap_or(now);
        let own = seconds.filter(|&seconds| seconds > 0.0).map(|seconds| (place - last.place) / seconds);
        // With one foot on a platform, the body goes with the ground that moves most like it.
        let grounds = self.feet.iter().filter_map(|foot| Some(foot.footing.ground?.velocity));
        let difference = |velocity: &Vec3| velocity.distance(own.unwrap_or_default());
        let ground_velocity = grounds.min_by(|a, b| difference(a).total_cmp(&difference(b)));
        let velocity = own.map_or(Vec3::ZERO, |own| own - ground_velocity.unwrap_or_default()).with_y(0.0);
        let (rise, turn) = (place.y - last.place.y, shortest(now.heading - last.heading));
        let (way, speed) = (velocity.normalize_or_zero(), velocity.length());
        Moment { seconds, place, rise, ground_velocity, speed, way, turn, leg_length, scale }
    }
}

/// `shift` is in model space.
fn shift_joint(solver: &mut Solver<PlantedLocals>, joint: JointId, shift: Vec3) {
    let to_parent = solver.model_to_parent(joint);
    solver.locals.of(joint).translation += to_parent * shift;
    solver.memory.path.forget(solver.skeleton, joint);
}

impl Hips {
    /// How far they rise, in world units: smoothly to the lowest ground that a foot is on or comes to, and less if a leg needs that.
    fn rise(
        &mut self,
        feet: &[Foot; 2],
        moment: &Moment,
        legs: &[AnimatedLeg; 2],
        ankles: &[Vec3; 2],
        up: Vec3,
    ) -> f32 {
        let lowest = |of: &dyn Fn(usize) -> f32| of(0).min(of(1));
        let ground = lowest(&|side| feet[side].level.value);
        let coming = lowest(&|side| feet[side].footing.coming_height.unwrap_or(f32::MAX));
        let (axis, unit) = (up.normalize(), up.length());
        let reaching = [0, 1].map(|side| moment.place.y + legs[side].room_above(ankles[side], axis) / unit);
        let deepest = DEEPEST_CROUCH * moment.leg_length;
        let goal = lowest(&|side| reaching[side]).max(ground - deepest).min(coming);

        let fold = TIGHTEST_FOLD * moment.leg_length * unit;
        let unfolded =
            moment.place.y - lowest(&|side| legs[side].room_below(ankles[side], axis, fold)) / unit;
        let landing = lowest(&|side| reaching[side] + SLACK * feet[side].sole.clearance.max(0.0));

        let seconds = moment.seconds.unwrap_or(0.0);
        let carried = moment.ground_velocity.map_or(moment.rise, |velocity| velocity.y * seconds);
        self.climb.follow(
            if seconds > 0.0 { (moment.rise - carried) / seconds } else { 0.0 },
            CLIMB_RATE,
            moment.seconds,
        );

        // Following lags by twice the speed over the rate, which would lift the feet on the way down, and fold the legs on the way up.
        let rate = HIPS_RATE + HIPS_RATE_BY_SPEED * moment.speed / moment.leg_length;
        let lag = 2.0 * self.climb.value / rate;
        let least = (unfolded + lag).min(landing + lag.min(0.0));
        self.floor.value += carried;
        self.floor.follow(goal.min(ground + lag.clamp(-deepest, 0.0)).max(least), rate, moment.seconds);
        self.floor.value - moment.place.y
    }
}

impl AnimatedLeg {
    fn new(leg: &Leg, length: f32, solver: &mut Solver<PlantedLocals>) -> Self {
        let [thigh, shin, foot] = leg.joints.map(|joint| solver.in_model(joint));
        let [start, knee, ankle] = [thigh, shin, foot].map(|joint| joint.translation.to_vec3());
        let parent = solver.skeleton.parents[leg.joints[2].index()];
        let standoff = (knee - start).cross((ankle - start).normalize_or_zero()).length();
        Self {
            thigh: start,
            pole: knee + thigh.transform_vector3(leg.knee_ahead) * (KNEE_LEAD * length - standoff).max(0.0),
            foot,
            foot_parent: parent.map_or(Affine3A::IDENTITY, |parent| solver.in_model(parent)),
            ankle_on_shin: shin.inverse().transform_point3(ankle),
            reach: (STRAIGHTEST * (start.distance(knee) + knee.distance(ankle))).max(start.distance(ankle)),
        }
    }

    /// How far the thigh may rise and still reach `ankle`.
    fn room_above(&self, ankle: Vec3, up: Vec3) -> f32 {
        let span = ankle - self.thigh;
        span.dot(up) + (self.reach.powi(2) - span.reject_from_normalized(up).length_squared()).max(0.0).sqrt()
    }

    /// How far it may sink and stay `fold` above that.
    fn room_below(&self, ankle: Vec3, up: Vec3, fold: f32) -> f32 {
        (self.thigh - ankle).dot(up) - (self.thigh - self.foot.translation.to_vec3()).dot(up).min(fold)
    }

    /// Puts the ankle at a place once the hips have shifted, and turns the foot.
    fn solve(
        &self,
        leg: &Leg,
        solver: &mut Solver<PlantedLocals>,
        ankle: Vec3,
        shift: Vec3,
        up: Vec3,
        turn: &Mat3A,
    ) {
        let [thigh, shin, foot] = leg.joints;
        // A foot that is out of reach lifts, which shows less than sliding.
        let target = ankle + up * (shift.dot(up) - self.room_above(ankle, up)).max(0.0);
        let hip = self.thigh + shift;
        let target = hip + (target - hip).clamp_length_max(self.reach);
        let [from, to] =
            [self.foot.translation.to_vec3() - self.thigh, target - hip].map(|way| way.normalize_or(-up));
        let pole = hip + Quat::from_rotation_arc(from, to) * (self.pole - self.thigh);
        solver.reach([thigh, shin, shin], self.ankle_on_shin, target, pole, 0.0);

        // A leg that cannot fold so far lets go of its foot, which would else sink.
        let parent = solver.skeleton.parents[foot.index()];
        let to_parent = parent.map_or(Affine3A::IDENTITY, |parent| solver.in_model(parent).inverse());
        let local = solver.locals.of(foot);
        local.translation = to_parent.transform_point3(target);
        local.rotation =
            rotation_of(&(to_parent.matrix3 * *turn * self.foot_parent.matrix3)) * local.rotation;
        solver.memory.path.forget(solver.skeleton, foot);
    }
}

/// The few joints that planting reads, each sampled when it is first needed.
struct PlantedLocals<'a> {
    rig: &'a Rig<'a>,
    recipe: &'a Recipe,
    /// Sorted.
    joints: &'a mut Vec<PlantedJoint>,
}

impl PlantedLocals<'_> {
    fn of(&mut self, joint: JointId) -> &mut Transform {
        let index = self.joints.binary_search_by_key(&joint, |known| known.joint).unwrap_or_else(|index| {
            let animated = local_transform(self.rig, self.recipe, joint);
            self.joints.insert(index, PlantedJoint { joint, animated, planted: animated });
            index
        });
        &mut self.joints[index].planted
    }
}

impl Locals for PlantedLocals<'_> {
    fn local(&mut self, joint: JointId) -> Transform {
        *self.of(joint)
    }

    fn set_rotation(&mut self, joint: JointId, rotation: Quat) {
        self.of(joint).rotation = rotation;
    }
}
