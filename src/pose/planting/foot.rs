//! Follows one foot through the world: it stays where it has landed, moves only while it is clear of the ground, and goes
//! smoothly from one height to the next.

use super::footing::{Footing, Footprint, Ground};
use super::sole::{Boot, BootPoint, Sole};
use glam::{Affine3A, Quat, Vec3};

// Lengths are shares of a leg's length, and speeds so many of those in a second.

/// A sole that is lower than this is on the ground if it moves slowly.
const CONTACT_HEIGHT: f32 = 0.08;
/// The slower of two soles bears the body if it is lower than this, unless it goes the body's way this many times as fast.
const SUPPORT_HEIGHT: f32 = 0.03;
const OVERTAKING: f32 = 1.3;
/// A sole is slow below this speed and this share of the body's.
const SLOW_SPEED: f32 = 0.12;
const SLOW_SHARE: f32 = 0.5;
/// Of two points that are about as low, a foot rests on the one nearer to its ball, as if the sole curved up by this slope. The
/// second is for a foot whose ends may be in the air.
const ROCKER: f32 = 0.01;
const EDGE_ROCKER: f32 = 0.1;
/// A foot that is lifted by this no longer tilts with the ground.
const LEVEL_HEIGHT: f32 = 0.2;
/// A foot leaves the end of its shin by at most this, to keep its skin still.
const LONGEST_NUDGE: f32 = 0.1;

/// A foot that is on its way clears the ground by this, however the animation shuffles. It cannot move before it clears it by the second.
const SWING_HEIGHT: f32 = 0.045;
const LEAST_GAP: f32 = 0.02;
/// For those heights, a leg counts as at least this many boots long. Short legs in large boots must lift them as far as long ones.
const BOOTS_IN_A_LEG: f32 = 3.5;

/// A locked foot is lifted once it is this far from its place in the animation, and this share of the boot's length.
const LONGEST_LOCK: f32 = 0.4;
const LOCK_BY_BOOT: f32 = 0.2;
/// A body that is slower than this brings a foot back in a step of its own, once that is this far from its place.
const STANDING_SPEED: f32 = 0.5;
const SETTLING_DISTANCE: f32 = 0.1;
/// That step ends within this share of the distance. One that a faster body takes ends within this many times the distance.
const SETTLED_SHARE: f32 = 0.1;
const HURRIED_SHARE: f32 = 2.5;
/// The same two limits for a locked foot's heading, in radians.
const WIDEST_LOCK: f32 = 1.0;
const SETTLING_ANGLE: f32 = 0.5;

/// A foot that would land with its ball in the air makes a detour: at this speed and the body's, up to the second, and for at most
/// this share of the boot's length.
const DETOUR_SPEED: f32 = 1.0;
const FASTEST_DETOUR: f32 = 4.0;
const LONGEST_DETOUR: f32 = 0.5;

/// How fast things follow their goals, in radians a second. A foot's height does so faster for each unit of the body's speed.
const RELEASE_RATE: f32 = 14.0;
const LIFT_RATE: f32 = 60.0;
const HEIGHT_RATE: f32 = 20.0;
const HEIGHT_RATE_BY_SPEED: f32 = 4.0;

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
    /// Over the ground. The way is a direction, or zero.
    pub speed: f32,
    pub way: Vec3,
    pub turn: f32,
    pub leg_length: f32,
    /// The length of a model's unit.
    pub scale: f32,
}

impl Moment {
    pub fn travel(&self, velocity: Vec3) -> Vec3 {
        velocity * self.seconds.unwrap_or(0.0)
    }

    /// `None` while time stands still.
    fn velocity(&self, travel: Vec3) -> Option<Vec3> {
        self.seconds.filter(|&seconds| seconds > 0.0).map(|seconds| travel / seconds)
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Phase {
    #[default]
    Swinging,
    Locked,
    /// It steps back to its place in the animation, which has it standing.
    Settling,
    /// It looks for a better foothold than it has there.
    Seeking,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Foot {
    pub sole: Sole,
    /// Where the boot's joints were put.
    pub placed: [Affine3A; 3],
    /// Over the ground in the animation: that of the point that it rests on, or that of its ball if it swivels on that.
    pub velocity: Vec3,
    pub footing: Footing,
    pub phase: Phase,
    /// From the animation's place and heading, and the part of the offset that it sought.
    pub offset: Damped<Vec3>,
    pub yaw: Damped<f32>,
    pub detour: Vec3,
    /// A rotation, as its axis times its angle.
    pub tilt: Damped<Vec3>,
    /// Of the ground under the ankle, and the least by which the sole clears that.
    pub height: Damped<f32>,
    pub lift: Damped<f32>,
}

/// The point of a boot that a foot rests on in this frame.
pub(super) struct Contact<'a> {
    boot: &'a Boot,
    boot_length: f32,
    pivot: BootPoint,
    /// Where the ground has carried that since the last frame, and whether it stays there.
    anchor: Vec3,
    is_held: bool,
}

/// The offset and the yaw that keep a foot's contact and its heading.
#[derive(Clone, Copy)]
struct Hold {
    offset: Damped<Vec3>,
    yaw: Damped<f32>,
}

impl Foot {
    /// Takes note of where the animation has gone.
    pub(super) fn observe<'a>(&mut self, boot: &'a Boot, sole: Sole, moment: &Moment) -> Contact<'a> {
        if moment.seconds.is_none() {
            *self = Self { sole, placed: sole.joints, ..Self::default() };
        }
        let rocker = if self.footing.overhangs { EDGE_ROCKER } else { ROCKER };
        let pivot = sole.pivot(&self.sole, boot, moment.scale, rocker);
        let velocity_of = |point: &BootPoint| {
            Some(
                (moment.velocity(sole.at(point) - self.sole.at(point))? - self.footing.velocity())
                    .with_y(0.0),
            )
        };
        if let Some((own, of_ball)) = velocity_of(&pivot).zip(velocity_of(&boot.landmarks[0])) {
            self.velocity = if own.length() < of_ball.length() { own } else { of_ball };
        }
        self.sole = sole;
        let anchor = pivot.moved_by(&self.placed) + moment.travel(self.footing.velocity());
        Contact { boot, boot_length: boot.length() * moment.scale, pivot, anchor, is_held: false }
    }

    /// Decides whether it stays where it is.
    pub(super) fn decide(&mut self, other: &Self, contact: &Contact, moment: &Moment) {
        let astray = (self.offset.value.distance(self.detour) / (SETTLING_DISTANCE * moment.leg_length))
            .max(self.yaw.value.abs() / SETTLING_ANGLE);
        let stands = moment.speed < STANDING_SPEED * moment.leg_length;
        let can_seek = self.footing.way_out != Vec3::ZERO
            && self.footing.way_out.dot(self.detour) >= 0.0
            && self.detour.length() < LONGEST_DETOUR * contact.boot_length;
        self.phase = match self.phase {
            _ if !self.is_down(other, moment) => Phase::Swinging,
            Phase::Settling if astray > if stands { SETTLED_SHARE } else { HURRIED_SHARE } => Phase::Settling,
            _ if astray > 1.0 && stands && other.phase == Phase::Locked => Phase::Settling,
            _ if self.footing.ground.is_none() => Phase::Swinging,
            _ if can_seek => Phase::Seeking,
            _ => Phase::Locked,
        };
    }

    /// Whether the animation means it to stand.
    fn is_down(&self, other: &Self, moment: &Moment) -> bool {
        let (speed, slow) = (self.velocity.length(), SLOW_SPEED * moment.leg_length);
        let [height, others] = [self, other].map(|foot| foot.sole.height / moment.leg_length);
        let is_slow = speed < slow + SLOW_SHARE * moment.speed;
        let is_alone =
            other.phase == Phase::Settling || others > SUPPORT_HEIGHT || speed <= other.velocity.length();
        let bears = is_alone && self.velocity.dot(moment.way) < slow + OVERTAKING * moment.speed;
        (is_slow && height < CONTACT_HEIGHT) || (bears && height < SUPPORT_HEIGHT)
    }

    pub(super) fn advance(
        &mut self,
        contact: &mut Contact,
        moment: &Moment,
        ground_under: &mut dyn FnMut(Vec3) -> Option<Ground>,
    ) {
        let &Moment { seconds, leg_length, .. } = moment;
        let normal = self.footing.ground.map_or(Vec3::Y, |ground| ground.normal);
        let nearness = (1.0 - self.sole.height / (LEVEL_HEIGHT * leg_length)).clamp(0.0, 1.0);
        let tilt = Quat::from_rotation_arc(Vec3::Y, normal).to_scaled_axis() * nearness;
        self.tilt.follow(tilt, HEIGHT_RATE, seconds);
        let hold = self.hold(contact, moment);
        self.travel(hold, contact, moment);

        let stature = leg_length.max(BOOTS_IN_A_LEG * contact.boot_length);
        let had_ground = self.footing.ground.is_some();
        let swings = had_ground && self.phase != Phase::Locked;
        self.lift.follow(if swings { SWING_HEIGHT * stature } else { 0.0 }, LIFT_RATE, seconds);
        self.height.value += if had_ground { moment.travel(self.footing.velocity()).y } else { moment.rise };
        self.footing.feel(&self.footprint(contact, moment), moment, ground_under);

        // On its way down, it uses up the height that it clears an edge by.
        let ground = self.footing.height(moment);
        let spare = (self.sole.clearance - SWING_HEIGHT * stature).max(0.0);
        let rate = HEIGHT_RATE + HEIGHT_RATE_BY_SPEED * moment.speed / leg_length;
        self.height.follow(self.footing.coming_height.unwrap_or(ground).max(ground - spare), rate, seconds);

        // A foot that would scrape the ground or kick a riser takes the shorter way out: it waits, or it hops.
        let lack =
            ground + LEAST_GAP * stature - self.height.value - self.sole.clearance.max(self.lift.value);
        if swings && self.footing.ground.is_some() && lack > 0.0 {
            match hold.filter(|_| self.slip(contact, moment).length() < lack) {
                Some(hold) => self.stay(hold, contact),
                None => self.height.value += lack,
            }
        }
    }

    /// Moves it over the ground, as its phase says.
    fn travel(&mut self, hold: Option<Hold>, contact: &mut Contact, moment: &Moment) {
        if self.phase == Phase::Locked {
            match hold {
                Some(hold) => return self.stay(hold, contact),
                None => self.phase = Phase::Settling,
            }
        }
        if self.phase == Phase::Seeking {
            let speed =
                (DETOUR_SPEED * moment.leg_length + moment.speed).min(FASTEST_DETOUR * moment.leg_length);
            self.detour += moment.travel(self.footing.way_out * speed);
            self.offset.velocity = self.footing.way_out * speed - self.velocity;
            self.offset.value += moment.travel(self.offset.velocity);
        } else {
            self.detour = Vec3::ZERO;
            self.offset.follow(Vec3::ZERO, RELEASE_RATE, moment.seconds);
            self.yaw.follow(0.0, RELEASE_RATE, moment.seconds);
        }
    }

    /// `None` if that would be too far from the animation.
    fn hold(&self, contact: &Contact, moment: &Moment) -> Option<Hold> {
        let yaw =
            Damped { value: (self.yaw.value - moment.turn).clamp(-WIDEST_LOCK, WIDEST_LOCK), velocity: 0.0 };
        let slip = Self { yaw, ..*self }.slip(contact, moment);
        let velocity = moment.velocity(-slip).unwrap_or(self.offset.velocity);
        let offset = Damped { value: self.offset.value - slip, velocity };
        let longest = LONGEST_LOCK * moment.leg_length + LOCK_BY_BOOT * contact.boot_length;
        (offset.value.length() < longest).then_some(Hold { offset, yaw })
    }

    fn stay(&mut self, hold: Hold, contact: &mut Contact) {
        (self.offset, self.yaw, contact.is_held) = (hold.offset, hold.yaw, true);
    }

    /// Skin that follows the shin, or joints of uneven scale, does not quite go where [`Self::place`] says. Once the leg is
    /// bent, this gives the move of the foot's joint that makes up for it.
    pub(super) fn correct(&mut self, contact: &Contact, moment: &Moment) -> Vec3 {
        if !contact.is_held {
            return Vec3::ZERO;
        }
        let (meant, found) = (self.resting_point(contact, moment), contact.pivot.moved_by(&self.placed));
        let miss = (contact.anchor - found).with_y((meant.y - found.y).max(0.0));
        let [.., of_shin] = contact.pivot.shares;
        let nudge = (miss / (1.0 - of_shin.w)).clamp_length_max(LONGEST_NUDGE * moment.leg_length);
        self.offset.value += nudge.with_y(0.0);
        self.offset.velocity += moment.velocity(nudge.with_y(0.0)).unwrap_or_default();
        for joint in &mut self.placed[..2] {
            joint.translation += nudge.to_vec3a();
        }
        nudge
    }

    fn footprint(&self, contact: &Contact, moment: &Moment) -> Footprint {
        let (swings, turn) = (self.phase != Phase::Locked, self.turn());
        let resting = self.resting_point(contact, moment);
        let outline = self.sole.outline(contact.boot, &contact.pivot, moment.scale, swings);
        let [corners @ .., ball] = outline.map(|point| resting + turn * point);
        let ankle = self.sole.ankle() + self.offset.value;
        Footprint {
            corners,
            ball,
            ankle,
            length: contact.boot_length,
            velocity: swings.then_some(self.velocity),
        }
    }

    fn resting_point(&self, contact: &Contact, moment: &Moment) -> Vec3 {
        self.place(self.sole.at(&contact.pivot), moment)
    }

    /// How far the point that it rests on has moved over the ground.
    fn slip(&self, contact: &Contact, moment: &Moment) -> Vec3 {
        (self.resting_point(contact, moment) - contact.anchor).with_y(0.0)
    }

    /// How the foot is turned from the animation's, in world space.
    pub fn turn(&self) -> Quat {
        Quat::from_scaled_axis(self.tilt.value) * Quat::from_rotation_y(self.yaw.value)
    }

    /// Where a point of the animated foot is put.
    pub(super) fn place(&self, point: Vec3, moment: &Moment) -> Vec3 {
        let base = self.sole.ankle().with_y(moment.floor);
        let lift = (self.lift.value - self.sole.clearance).max(0.0);
        (base + self.offset.value).with_y(self.height.value + lift) + self.turn() * (point - base)
    }
}
