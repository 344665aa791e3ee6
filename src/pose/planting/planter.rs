//! Sets the hips and both legs so that the feet are where [`Foot`] puts them.
//!
//! The result is a few offsets on top of the animation, so drawing solves nothing.

use super::foot::{BALL, Damped, Foot, Ground, Moment, Sole};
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
    /// The first three points of its [`Sole`], each in its joint's space.
    pub ends: [(JointId, Vec3); 3],
    /// How high each point of the sole is when it touches the ground, and how far ahead of the ankle it lies.
    pub standing_heights: [f32; 4],
    pub places: [f32; 4],
    /// In the foot's space.
    pub under_ankle: Vec3,
    pub ball: Vec3,
    pub foot_left: Vec3,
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
    ends: [Vec3; 3],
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

        for ((foot, leg), animated) in self.feet.iter_mut().zip(&legs.legs).zip(&animated) {
            foot.observe(animated.sole(leg, world, &moment, legs.length), &moment);
        }
        for side in 0..2 {
            let other = self.feet[1 - side];
            self.feet[side].decide(&other, &moment);
            self.feet[side].advance(&moment, ground_under);
        }

        let to_model = world.inverse();
        let ankles = [0, 1].map(|side| {
            let ankle = world.transform_point3(animated[side].foot.translation.into());
            to_model.transform_point3(self.feet[side].place(ankle, moment.floor))
        });
        // One unit of the world's height.
        let up = to_model.transform_vector3(Vec3::Y);
        let shift = up * self.hips.rise(&self.feet, &moment, &animated, &ankles, up);

        let to_parent = solver.model_to_parent(legs.top);
        solver.locals.of(legs.top).translation += to_parent * shift;
        solver.memory.path.forget(rig.skeleton, legs.top);
        for side in 0..2 {
            let turn = to_model.matrix3 * Mat3A::from_quat(self.feet[side].turn()) * world.matrix3;
            animated[side].solve(&legs.legs[side], &mut solver, ankles[side], shift, up.normalize(), &turn);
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
        let leg_length = world.transform_vector3(legs.up).length() * legs.length;
        let level = world.transform_vector3(legs.up.any_orthonormal_vector());
        let now = Stance { time, place, heading: level.x.atan2(level.z) };
        let follows = |last: &Stance| {
            (0.0..LONGEST_STEP).contains(&(time - last.time))
                && last.place.distance(place) < LONGEST_MOVE * leg_length
        };
        let last = self.last.replace(now).filter(follows);

        let seconds = last.map(|last| (time - last.time) as f32);
        let last = last.unwrap_or(now);
        let velocity = seconds
            .filter(|&seconds| seconds > 0.0)
            .map_or(Vec3::ZERO, |seconds| (place - last.place) / seconds - self.feet[0].ground_velocity());
        let (rise, turn) = (place.y - last.place.y, shortest(now.heading - last.heading));
        Moment { seconds, floor: place.y, rise, speed: velocity.with_y(0.0).length(), turn, leg_length }
    }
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
        let ground = lowest(&|side| feet[side].height.value);
        let coming = lowest(&|side| feet[side].coming_height.unwrap_or(f32::MAX));
        let reaching =
            lowest(&|side| moment.floor + legs[side].room_above(ankles[side], up.normalize()) / up.length());
        let deepest = DEEPEST_CROUCH * moment.leg_length;
        let goal = reaching.max(ground - deepest).min(coming);

        let is_grounded = feet.iter().any(|foot| foot.ground.is_some());
        let seconds = moment.seconds.unwrap_or(0.0);
        let carried = if is_grounded { feet[0].ground_velocity().y * seconds } else { moment.rise };
        self.climb.follow(
            if seconds > 0.0 { (moment.rise - carried) / seconds } else { 0.0 },
            CLIMB_RATE,
            moment.seconds,
        );

        // Following lags by twice the speed over the rate, which on the way down would lift the feet.
        let rate = HIPS_RATE + HIPS_RATE_BY_SPEED * moment.speed / moment.leg_length;
        let lag = (-2.0 * self.climb.value / rate).max(0.0).min(deepest);
        self.floor.value += carried;
        self.floor.follow(goal.min(ground - lag), rate, moment.seconds);
        self.floor.value - moment.floor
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
            ends: leg.ends.map(|(joint, point)| solver.in_model(joint).transform_point3(point)),
            ankle_on_shin: shin.inverse().transform_point3(ankle),
            reach: (STRAIGHTEST * (start.distance(knee) + knee.distance(ankle))).max(start.distance(ankle)),
        }
    }

    fn sole(&self, leg: &Leg, world: &Affine3A, moment: &Moment, leg_length: f32) -> Sole {
        let foot = *world * self.foot;
        let [heel, front, tips] = self.ends.map(|point| world.transform_point3(point));
        let points = [heel, front, tips, foot.transform_point3(leg.ball)];
        let scale = moment.leg_length / leg_length;
        let clearances =
            std::array::from_fn(|index| points[index].y - leg.standing_heights[index] * scale - moment.floor);
        let left = foot.transform_vector3(leg.foot_left) * world.matrix3.determinant().signum();
        Sole {
            ankle: foot.translation.into(),
            points,
            clearances,
            places: leg.places.map(|place| place * scale),
            height: clearances[BALL].min(foot.transform_point3(leg.under_ankle).y - moment.floor),
            ahead: left.cross(Vec3::Y).normalize_or_zero(),
        }
    }

    /// How far the thigh may rise and still reach `ankle`.
    fn room_above(&self, ankle: Vec3, up: Vec3) -> f32 {
        let span = ankle - self.thigh;
        span.dot(up) + (self.reach.powi(2) - span.reject_from_normalized(up).length_squared()).max(0.0).sqrt()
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
        let pole = self.pole + (shift + target - self.foot.translation.to_vec3()) / 2.0;
        solver.reach([thigh, shin, shin], self.ankle_on_shin, target, pole, 0.0);

        let reached = solver.in_model(shin).transform_point3(self.ankle_on_shin);
        let parent = solver.skeleton.parents[foot.index()];
        let to_parent = parent.map_or(Affine3A::IDENTITY, |parent| solver.in_model(parent).inverse());
        let local = solver.locals.of(foot);
        local.translation = to_parent.transform_point3(reached);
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
