//! Follows one foot through the world: it stays where it has landed, moves only while it is clear of the ground, and goes
//! smoothly from one height to the next.

use super::footing::{Footing, Footprint, Ground};
use super::moment::Moment;
use super::sole::{Boot, BootPoint, Sole};
use glam::{Affine3A, Quat, Vec3};

// Lengths are shares of a leg's length, and speeds so many of those in a second.

/// A sole that is lower than this is on the ground if it moves slowly.
const CONTACT_HEIGHT: f32 = 0.08;
/// The slower of two soles bears the body if it is lower than this.
const SUPPORT_HEIGHT: f32 = 0.03;
/// A sole that goes the body's way this many times as fast bears nothing.
const OVERTAKING: f32 = 1.3;
/// A sole is still below this speed.
const STILL_SPEED: f32 = 0.12;
/// It is slow if it is faster by less than this share of the body's speed.
const SLOW_SHARE: f32 = 0.5;
/// Of two points that are about as low, a foot rests on the one nearer to its ball, as if the sole curved up by this slope.
const ROCKER: f32 = 0.01;
/// A sole that overhangs an edge curves up by this slope, so that it does not rest on an end which is in the air.
const EDGE_ROCKER: f32 = 0.1;
/// A foot leaves the end of its shin by at most this, to keep its skin still.
const LONGEST_NUDGE: f32 = 0.1;

/// A foot that is on its way clears the ground by this, however the animation shuffles.
const SWING_HEIGHT: f32 = 0.045;
/// It cannot move before it clears the ground by this.
const LEAST_GAP: f32 = 0.02;
/// It has landed within this, and the other may lift.
const LANDED_GAP: f32 = 0.01;
/// For those heights, a leg counts as at least this many boots long. Short legs in large boots must lift them as far as long ones.
const BOOTS_IN_A_LEG: f32 = 3.5;

/// A locked foot is lifted once it is this far from its place in the animation.
const LONGEST_LOCK: f32 = 0.4;
/// This share of the boot's length adds to that.
const LOCK_BY_BOOT: f32 = 0.2;
/// A locked foot's heading stays within this many radians of the animation's.
const WIDEST_LOCK: f32 = 1.0;
/// A foot is astray at this distance from its place, or at this many radians from its heading. A body that stands brings it back
/// in a step of its own.
const SETTLING_DISTANCE: f32 = 0.1;
const SETTLING_ANGLE: f32 = 0.5;
/// The step ends within this share of those.
const SETTLED_SHARE: f32 = 0.1;
/// The step of a faster body ends within this many times those.
const HURRIED_SHARE: f32 = 2.5;

/// A foot that would land with its ball in the air makes a detour, this much faster than the body.
const DETOUR_SPEED: f32 = 1.0;
const FASTEST_DETOUR: f32 = 4.0;
/// As a share of the boot's length.
const LONGEST_DETOUR: f32 = 0.5;
/// For a body that stands, as a share of the longest lock.
const STANDING_DETOUR: f32 = 0.72;

// How fast things follow their goals, in radians a second.
const RELEASE_RATE: f32 = 14.0;
const LIFT_RATE: f32 = 60.0;
const HEIGHT_RATE: f32 = 20.0;
/// What each unit of the body's speed adds to the rate of a foot's height.
const HEIGHT_RATE_BY_SPEED: f32 = 4.0;
/// A swinging foot looks ahead for this many seconds over that rate, which is a little more than it lags by.
const FORESIGHT: f32 = 2.6;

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
    /// The last result of [`Self::correct`]. It becomes a part of the offset in the next frame.
    pub nudge: Vec3,
    /// A rotation, as its axis times its angle.
    pub tilt: Damped<Vec3>,
    /// The y that it takes the ground under its ankle to have, and the least by which the sole clears that.
    pub level: Damped<f32>,
    pub lift: Damped<f32>,
}

/// How a foot meets the ground in this frame. The pivot is the point of its boot that it rests on.
pub(super) struct Contact<'a> {
    boot: &'a Boot,
    boot_length: f32,
    /// What the heights of a step are shares of.
    stature: f32,
    /// Where the ground has carried the ankle since the last frame.
    last_ankle: Vec3,
    /// How fast the animation lowers it.
    descent: f32,
    /// Whether neither time nor the foot has moved since then.
    is_repeat: bool,
    pivot: BootPoint,
    /// Where the ground has carried the pivot, and whether it stays there.
    anchor: Vec3,
    is_held: bool,
}

impl Contact<'_> {
    fn longest_lock(&self, moment: &Moment) -> f32 {
        LONGEST_LOCK * moment.leg_length + LOCK_BY_BOOT * self.boot_length
    }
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
        let (carried, boot_length) = (moment.travel(self.footing.velocity()), boot.length() * moment.scale);
        let is_repeat = moment.seconds == Some(0.0) && sole.joints == self.sole.joints;
        let contact = Contact {
            boot,
            boot_length,
            stature: moment.leg_length.max(BOOTS_IN_A_LEG * boot_length),
            last_ankle: self.ankle() + carried,
            descent: moment
                .velocity(Vec3::Y * (self.sole.clearance - sole.clearance))
                .map_or(0.0, |down| down.y.max(0.0)),
            is_repeat,
            pivot,
            anchor: pivot.moved_by(&self.placed) + carried,
            is_held: false,
        };
        self.sole = sole;
        contact
    }

    /// Decides whether it stays where it is.
    pub(super) fn decide(&mut self, other: &Self, contact: &Contact, moment: &Moment) {
        if moment.seconds == Some(0.0) {
            return;
        }
        let [astray, others] = [&*self, other].map(|foot| foot.astray(moment));
        let stands = moment.stands();
        // It must end where the foot can be locked. Else a body that stands would seek for ever.
        let longest_detour = if stands {
            STANDING_DETOUR * contact.longest_lock(moment)
        } else {
            LONGEST_DETOUR * contact.boot_length
        };
        let can_seek = self.footing.way_out != Vec3::ZERO
            && self.footing.way_out.dot(self.detour) >= 0.0
            && self.detour.length() < longest_detour;
        let settled = match stands {
            true if can_seek || others > HURRIED_SHARE => 1.0,
            true => SETTLED_SHARE,
            false => HURRIED_SHARE,
        };
        let other_has_landed =
            other.phase == Phase::Locked && other.lift.value < LANDED_GAP * contact.stature;
        self.phase = match self.phase {
            _ if !self.is_down(other, contact, moment) => Phase::Swinging,
            Phase::Settling if astray > settled => Phase::Settling,
            _ if astray > others.max(1.0) && stands && other_has_landed => Phase::Settling,
            _ if self.footing.ground.is_none() => Phase::Swinging,
            _ if can_seek => Phase::Seeking,
            _ => Phase::Locked,
        };
    }

    /// Above 1 if it is astray.
    fn astray(&self, moment: &Moment) -> f32 {
        (self.offset.value.distance(self.detour) / (SETTLING_DISTANCE * moment.leg_length))
            .max(self.yaw.value.abs() / SETTLING_ANGLE)
    }

    /// Whether the animation means it to stand or to lie.
    fn is_down(&self, other: &Self, contact: &Contact, moment: &Moment) -> bool {
        let (speed, still) = (self.velocity.length(), STILL_SPEED * moment.leg_length);
        let [height, others] = [self, other].map(|foot| foot.sole.landmark_clearance / moment.leg_length);
        let arm = (self.sole.at(&contact.pivot) - moment.place).with_y(0.0);
        let swept = moment.velocity(arm * moment.turn).unwrap_or_default().length();
        let is_slow = speed < still + (SLOW_SHARE * moment.speed).max(swept);
        let is_alone =
            other.phase == Phase::Settling || others > SUPPORT_HEIGHT || speed <= other.velocity.length();
        let bears = is_alone && self.velocity.dot(moment.way) < still + OVERTAKING * moment.speed;
        let lies = speed < still && self.sole.clearance < SWING_HEIGHT * contact.stature;
        lies || (is_slow && height < CONTACT_HEIGHT) || (bears && height < SUPPORT_HEIGHT)
    }

    pub(super) fn advance(
        &mut self,
        contact: &mut Contact,
        moment: &Moment,
        ground_under: &mut dyn FnMut(Vec3) -> Option<Ground>,
    ) {
        if contact.is_repeat {
            return;
        }
        self.offset.value += std::mem::take(&mut self.nudge).with_y(0.0);
        let (seconds, stature, last_ground) = (moment.seconds, contact.stature, self.footing.ground);
        let normal = last_ground.map_or(Vec3::Y, |ground| ground.normal);
        self.tilt.follow(Quat::from_rotation_arc(Vec3::Y, normal).to_scaled_axis(), HEIGHT_RATE, seconds);
        let hold = self.hold(contact, moment);
        self.travel(hold, contact, moment);

        let swings = last_ground.is_some() && self.phase != Phase::Locked;
        self.lift.follow(if swings { SWING_HEIGHT * stature } else { 0.0 }, LIFT_RATE, seconds);
        self.level.value += last_ground.map_or(moment.rise, |ground| {
            moment.travel(ground.velocity).y + ground.rise_along(self.ankle() - contact.last_ankle)
        });
        let rate = HEIGHT_RATE + HEIGHT_RATE_BY_SPEED * moment.speed / moment.leg_length;
        self.footing.feel(&self.footprint(contact, FORESIGHT / rate, moment), moment, ground_under);

        // A foot that the animation holds high clears an edge by that, and need not rise above the body's floor for it.
        let ground = self.footing.height(moment);
        let spare =
            (self.sole.clearance - contact.descent * FORESIGHT / rate - SWING_HEIGHT * stature).max(0.0);
        let coming = self.footing.coming_height.unwrap_or(ground);
        self.level.follow(moment.place.y.min(coming).max(ground.max(coming) - spare), rate, seconds);

        // A foot that would scrape the ground or kick a riser takes the shorter way out: it waits, or it hops.
        let lack = ground + LEAST_GAP * stature - self.level.value - self.sole.clearance.max(self.lift.value);
        if swings && self.footing.ground.is_some() && lack > 0.0 {
            match hold.filter(|_| self.slip(contact, moment).length() < lack) {
                Some(hold) => self.wait(hold, contact),
                None => self.level.value += lack,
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
        (offset.value.length() < contact.longest_lock(moment)).then_some(Hold { offset, yaw })
    }

    /// Takes it back to where it was, once it has moved.
    fn wait(&mut self, hold: Hold, contact: &mut Contact) {
        self.level.value += self.footing.rise_along(hold.offset.value - self.offset.value);
        self.stay(hold, contact);
    }

    fn stay(&mut self, hold: Hold, contact: &mut Contact) {
        (self.offset, self.yaw, contact.is_held) = (hold.offset, hold.yaw, true);
    }

    /// Skin that follows the shin, or joints of uneven scale, does not quite go where [`Self::place`] says. Once the leg is
    /// bent, this gives the move of the foot's joint that makes up for it.
    pub(super) fn correct(&mut self, contact: &Contact, moment: &Moment) -> Vec3 {
        if contact.is_held {
            let (meant, found) = (self.resting_point(contact, moment), contact.pivot.moved_by(&self.placed));
            let height = meant.y + self.footing.rise_along(contact.anchor - meant);
            let miss = (contact.anchor - found).with_y((height - found.y).max(0.0));
            let [.., of_shin] = contact.pivot.shares;
            self.nudge = (miss / (1.0 - of_shin.w)).clamp_length_max(LONGEST_NUDGE * moment.leg_length);
            self.offset.velocity += moment.velocity(self.nudge.with_y(0.0)).unwrap_or_default();
        }
        for joint in &mut self.placed[..2] {
            joint.translation += self.nudge.to_vec3a();
        }
        self.nudge
    }

    fn footprint(&self, contact: &Contact, foresight: f32, moment: &Moment) -> Footprint {
        let (swings, turn) = (self.phase != Phase::Locked, self.turn());
        let resting = self.resting_point(contact, moment);
        let outline = self.sole.outline(contact.boot, &contact.pivot, moment.scale, swings);
        let [corners @ .., ball] = outline.map(|point| resting + turn * point);
        Footprint {
            corners,
            ball,
            ankle: self.ankle(),
            length: contact.boot_length,
            heading_for: swings.then_some(self.velocity * foresight),
        }
    }

    /// At the height that the animation gives it.
    fn ankle(&self) -> Vec3 {
        self.sole.ankle() + self.offset.value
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
        let (ankle, turn) = (self.sole.ankle(), self.turn());
        let lift = (self.lift.value - self.sole.clearance).max(0.0);
        let above_slope = (ankle.y - moment.place.y) / (turn * Vec3::Y).y;
        self.ankle().with_y(self.level.value + lift + above_slope) + turn * (point - ankle)
    }
}
