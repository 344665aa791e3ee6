//! Follows one foot through the world: it stays where it has landed, and moves smoothly from one height to the next.

use glam::{Quat, Vec3, Vec4};

// Lengths are shares of a leg's length, and speeds so many of those in a second.

/// A sole that is lower than this is on the ground if it moves slowly.
const CONTACT_HEIGHT: f32 = 0.08;
/// The slower of two soles bears the body if it is lower than this, however it moves.
const SUPPORT_HEIGHT: f32 = 0.03;
/// A sole is slow below this speed and this share of the body's.
const SLOW_SPEED: f32 = 0.12;
const SLOW_SHARE: f32 = 0.5;
/// A foot rests on its ball unless an end is lower by this.
const END_MARGIN: f32 = 0.01;
/// A foot that is lifted by this no longer tilts with the ground.
const LEVEL_HEIGHT: f32 = 0.2;
/// Ground that lies farther above or below the model's floor is out of reach.
const HIGHEST_STEP: f32 = 0.85;
/// A locked foot is dragged along once it is this far from its place in the animation.
const LONGEST_LOCK: f32 = 0.45;
/// A foot that is on its way at this speed or more clears the ground by this, however the animation shuffles.
const SWING_SPEED: f32 = 0.3;
const SWING_HEIGHT: f32 = 0.045;
/// For that height, a leg counts as at least this many soles long. Short legs in large boots must lift them as far as long ones.
const SOLES_IN_A_LEG: f32 = 3.5;
/// A body that is slower than this brings a foot back in a step of its own, once that is this far from its place.
const STANDING_SPEED: f32 = 0.5;
const SETTLING_DISTANCE: f32 = 0.1;
/// That step ends within this share of the distance.
const SETTLED_SHARE: f32 = 0.1;

/// The same two limits for a locked foot's heading, in radians.
const WIDEST_LOCK: f32 = 1.0;
const SETTLING_ANGLE: f32 = 0.5;

/// A locked foot feels for the ground where it last did, until it has crept this far. Else it would hop on and off an edge.
const LONGEST_CREEP: f32 = 0.1;
/// A swinging foot rises for the ground that it would reach in this many seconds.
const FORESIGHT: f32 = 0.12;

/// How fast things follow their goals, in radians a second. A foot's height does so faster for each unit of the body's speed.
const RELEASE_RATE: f32 = 14.0;
const LIFT_RATE: f32 = 60.0;
const HEIGHT_RATE: f32 = 20.0;
const HEIGHT_RATE_BY_SPEED: f32 = 4.0;

/// The places of a sole's points in its arrays.
const HEEL: usize = 0;
const TIPS: usize = 2;
pub(super) const BALL: usize = 3;

/// The ground under a point, for [`Instance::plant_feet`](crate::Instance::plant_feet). All is in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ground {
    /// Its y.
    pub height: f32,
    /// Straight up on a level floor, and on the treads of stairs.
    pub normal: Vec3,
    /// That of a moving platform; zero by default.
    pub velocity: Vec3,
}

impl Default for Ground {
    /// A level floor at 0.
    fn default() -> Self {
        Self::new(0.0, Vec3::Y)
    }
}

impl Ground {
    /// Ground that stands still.
    pub const fn new(height: f32, normal: Vec3) -> Self {
        Self { height, normal, velocity: Vec3::ZERO }
    }
}

/// A value that follows a goal as fast as it can without swinging past it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Damped<T> {
    pub value: T,
    pub velocity: T,
}

impl<
    T: Copy + Default + std::ops::Add<Output = T> + std::ops::Sub<Output = T> + std::ops::Mul<f32, Output = T>,
> Damped<T>
{
    /// With no `seconds`, it is there at once.
    pub fn follow(&mut self, goal: T, rate: f32, seconds: Option<f32>) {
        let Some(seconds) = seconds else { return *self = Self { value: goal, velocity: T::default() } };
        let (gap, decay) = (self.value - goal, (-rate * seconds).exp());
        let drift = (self.velocity + gap * rate) * seconds;
        self.value = goal + (gap + drift) * decay;
        self.velocity = (self.velocity - drift * rate) * decay;
    }
}

/// What the whole body has done since the last call.
pub(super) struct Moment {
    /// `None` at the first call, and after a jump in time or in place.
    pub seconds: Option<f32>,
    /// The y of the floor that the animation stands on, and how far that has risen.
    pub floor: f32,
    pub rise: f32,
    /// Over the ground.
    pub speed: f32,
    pub turn: f32,
    pub leg_length: f32,
}

/// Where the animation has a foot, in world space.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sole {
    pub ankle: Vec3,
    /// The heel, the front of the sole, the tips of the toes and the ball; how far each is from touching the floor, and
    /// how far ahead of the ankle it lies in a flat foot.
    pub points: [Vec3; 4],
    pub clearances: [f32; 4],
    pub places: [f32; 4],
    /// How far the clip lifts the foot's joints. That tells whether it means to stand, whatever the size of this body's boots.
    pub height: f32,
    /// Level, towards the toes.
    pub ahead: Vec3,
}

impl Sole {
    /// Which of the points it rests on.
    fn pivot(&self, moment: &Moment) -> usize {
        (Vec4::from(self.clearances) - Vec4::AXES[BALL] * END_MARGIN * moment.leg_length).min_position()
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Foot {
    pub sole: Sole,
    /// That of the point that it rests on, over the ground in the animation.
    pub velocity: Vec3,
    /// Where the sole's points were put.
    pub placed: [Vec3; 4],
    /// Where it felt for the ground under its heel and its tips.
    pub footholds: [Vec3; 2],
    pub ground: Option<Ground>,
    /// Of the ground that it swings towards.
    pub coming_height: Option<f32>,
    pub is_locked: bool,
    pub is_settling: bool,
    /// From the animation's place and heading.
    pub offset: Damped<Vec3>,
    pub yaw: Damped<f32>,
    /// A rotation, as its axis times its angle.
    pub tilt: Damped<Vec3>,
    /// Of the ground under the ankle, and the least by which the sole clears that.
    pub height: Damped<f32>,
    pub lift: Damped<f32>,
}

impl Foot {
    /// Takes note of where the animation has gone.
    pub(super) fn observe(&mut self, sole: Sole, moment: &Moment) {
        let pivot = sole.pivot(moment);
        match moment.seconds {
            None => *self = Self { placed: sole.points, ..Self::default() },
            Some(0.0) => {}
            Some(seconds) => {
                let velocity = (sole.points[pivot] - self.sole.points[pivot]) / seconds;
                self.velocity = (velocity - self.ground_velocity()).with_y(0.0);
            }
        }
        self.sole = sole;
    }

    pub fn ground_velocity(&self) -> Vec3 {
        self.ground.map_or(Vec3::ZERO, |ground| ground.velocity)
    }

    fn clearance(&self, moment: &Moment) -> f32 {
        self.sole.height / moment.leg_length
    }

    /// Decides whether it stays where it is.
    pub(super) fn decide(&mut self, other: &Self, moment: &Moment) {
        let speed = self.velocity.length();
        let is_slow = speed < SLOW_SPEED * moment.leg_length + SLOW_SHARE * moment.speed;
        let is_alone =
            other.is_settling || other.clearance(moment) > SUPPORT_HEIGHT || speed <= other.velocity.length();
        let clearance = self.clearance(moment);
        let is_down = (is_slow && clearance < CONTACT_HEIGHT) || (is_alone && clearance < SUPPORT_HEIGHT);

        let astray = (self.offset.value.length() / (SETTLING_DISTANCE * moment.leg_length))
            .max(self.yaw.value.abs() / SETTLING_ANGLE);
        let can_step = other.is_locked && moment.speed < STANDING_SPEED * moment.leg_length;
        self.is_settling =
            is_down && if self.is_settling { astray > SETTLED_SHARE } else { astray > 1.0 && can_step };
        self.is_locked = is_down && !self.is_settling && self.ground.is_some();
    }

    pub(super) fn advance(&mut self, moment: &Moment, ground_under: &mut dyn FnMut(Vec3) -> Option<Ground>) {
        let &Moment { seconds, floor, leg_length, .. } = moment;
        let carried = self.ground_velocity() * seconds.unwrap_or(0.0);
        let normal = self.ground.map_or(Vec3::Y, |ground| ground.normal);
        let nearness = (1.0 - self.clearance(moment) / LEVEL_HEIGHT).clamp(0.0, 1.0);
        self.tilt.follow(
            Quat::from_rotation_arc(Vec3::Y, normal).to_scaled_axis() * nearness,
            HEIGHT_RATE,
            seconds,
        );
        if self.is_locked {
            self.hold(carried, moment);
        } else {
            self.offset.follow(Vec3::ZERO, RELEASE_RATE, seconds);
            self.yaw.follow(0.0, RELEASE_RATE, seconds);
        }
        let swing = if self.is_settling {
            1.0
        } else if self.is_locked {
            0.0
        } else {
            (self.velocity.length() / (SWING_SPEED * leg_length)).min(1.0)
        };
        let stature = leg_length.max(SOLES_IN_A_LEG * (self.sole.places[TIPS] - self.sole.places[HEEL]));
        self.lift.follow(swing * SWING_HEIGHT * stature, LIFT_RATE, seconds);

        self.height.value += if self.ground.is_some() { carried.y } else { moment.rise };
        self.move_footholds(carried, moment);
        let [heel, tips, coming] = self.find_grounds(moment, ground_under);
        self.ground = [heel, tips, coming].into_iter().flatten().max_by(|a, b| a.height.total_cmp(&b.height));
        self.coming_height = coming.map(|ground| ground.height);
        let rate = HEIGHT_RATE + HEIGHT_RATE_BY_SPEED * moment.speed / leg_length;
        // On its way down, it uses up the height that it clears an edge by.
        let highest = self.ground.map_or(floor, |ground| ground.height);
        let spare = (self.clearance(moment) - SWING_HEIGHT).max(0.0) * leg_length;
        self.height.follow(self.coming_height.unwrap_or(highest).max(highest - spare), rate, seconds);
        self.placed = self.sole.points.map(|point| self.place(point, floor));
    }

    /// Keeps its heading, and the point that it rests on where the ground has `carried` that.
    fn hold(&mut self, carried: Vec3, moment: &Moment) {
        let pivot = self.sole.pivot(moment);
        self.yaw =
            Damped { value: (self.yaw.value - moment.turn).clamp(-WIDEST_LOCK, WIDEST_LOCK), velocity: 0.0 };
        let miss =
            (self.placed[pivot] + carried - self.place(self.sole.points[pivot], moment.floor)).with_y(0.0);
        let value = (self.offset.value + miss).clamp_length_max(LONGEST_LOCK * moment.leg_length);
        if let Some(seconds) = moment.seconds.filter(|&seconds| seconds > 0.0) {
            self.offset.velocity = (value - self.offset.value) / seconds;
        }
        self.offset.value = value;
    }

    /// They are the ends of the foot as it would lie flat.
    fn move_footholds(&mut self, carried: Vec3, moment: &Moment) {
        let Sole { points, places, ahead, .. } = self.sole;
        let pivot = self.sole.pivot(moment);
        let resting = self.place(points[pivot], moment.floor);
        let creep = if self.is_locked { LONGEST_CREEP * moment.leg_length } else { 0.0 };
        for (foothold, end) in self.footholds.iter_mut().zip([HEEL, TIPS]) {
            let (last, now) = (*foothold + carried, resting + ahead * (places[end] - places[pivot]));
            *foothold = if (now - last).with_y(0.0).length() < creep { last } else { now };
        }
    }

    /// The ground under both footholds, and ahead of them. Their slopes are carried on to the ankle.
    fn find_grounds(
        &self,
        moment: &Moment,
        ground_under: &mut dyn FnMut(Vec3) -> Option<Ground>,
    ) -> [Option<Ground>; 3] {
        let [heel, tips] = self.footholds;
        let ankle = self.place(self.sole.ankle.with_y(moment.floor), moment.floor);
        let is_backing = self.velocity.dot(self.sole.ahead) < 0.0;
        let coming =
            (!self.is_locked).then(|| if is_backing { heel } else { tips } + self.velocity * FORESIGHT);

        let mut under = |point: Vec3| {
            let ground = ground_under(point.with_y(moment.floor))?;
            let normal = ground.normal.try_normalize().filter(|normal| normal.y > 0.5).unwrap_or(Vec3::Y);
            let height = ground.height + (point - ankle).with_y(0.0).dot(normal) / normal.y;
            let is_in_reach = (height - moment.floor).abs() < HIGHEST_STEP * moment.leg_length;
            (is_in_reach && ground.velocity.is_finite()).then_some(Ground { height, normal, ..ground })
        };
        [under(heel), under(tips), coming.and_then(under)]
    }

    /// How the foot is turned from the animation's, in world space.
    pub fn turn(&self) -> Quat {
        Quat::from_scaled_axis(self.tilt.value) * Quat::from_rotation_y(self.yaw.value)
    }

    /// Where a point of the animated foot is put.
    pub fn place(&self, point: Vec3, floor: f32) -> Vec3 {
        let base = self.sole.ankle.with_y(floor);
        let lift = (self.lift.value - Vec4::from(self.sole.clearances).min_element()).max(0.0);
        (base + self.offset.value).with_y(self.height.value + lift) + self.turn() * (point - base)
    }
}
