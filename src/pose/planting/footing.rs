//! Feels for the host's ground under one foot, and ahead of it.

use super::moment::Moment;
use glam::{Vec3, Vec4};

// Lengths are shares of a leg's length.

/// Ground is out of reach if it lies farther above or below the model's floor than this, and this share of the boot's length.
const HIGHEST_STEP: f32 = 0.7;
const STEEPEST_STAIRS: f32 = 0.6;
/// Ground that differs in height by this is another tread.
const LOWEST_RISER: f32 = 0.06;
/// A locked foot feels for the ground where it last did, until it has crept this far. Else it would hop on and off an edge.
const LONGEST_CREEP: f32 = 0.1;
/// At an edge that is higher than this, a foot keeps to the side that the body is on.
const HIGHEST_RISER: f32 = 0.35;
/// On the way from a ball in the air to the corners that have ground, a tread that covers both of these shares is near, and long
/// enough for the foot.
const NEAR_TREAD: [f32; 2] = [0.5, 1.3];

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

    /// How much higher its slope is at the end of a way.
    pub(super) fn rise_along(&self, way: Vec3) -> f32 {
        -way.with_y(0.0).dot(self.normal) / self.normal.y
    }
}

/// Where a foot is, in world space.
pub(super) struct Footprint {
    pub corners: [Vec3; 4],
    pub ball: Vec3,
    pub ankle: Vec3,
    pub length: f32,
    /// The way that a foot which is not locked is about to go.
    pub heading_for: Option<Vec3>,
}

/// What a foot has found. Heights are those that the ground's slope would give under the ankle.
#[derive(Clone, Copy, Default)]
pub(crate) struct Footing {
    /// Where it felt for the ground under its corners, and the highest that it found there.
    pub corners: [Vec3; 4],
    pub ground: Option<Ground>,
    /// Whether a corner is over a lower tread.
    pub overhangs: bool,
    /// Of the ground that it swings towards.
    pub coming_height: Option<f32>,
    /// The direction in which its ball would find ground, or zero if that has some.
    pub way_out: Vec3,
    /// Whether the foot was not locked when it last felt. Its corners then had room to roll, so they are not kept.
    pub swung: bool,
}

impl Footing {
    pub fn velocity(&self) -> Vec3 {
        self.ground.map_or(Vec3::ZERO, |ground| ground.velocity)
    }

    pub(super) fn rise_along(&self, way: Vec3) -> f32 {
        self.ground.map_or(0.0, |ground| ground.rise_along(way))
    }

    pub(super) fn height(&self, moment: &Moment) -> f32 {
        self.ground.map_or(moment.place.y, |ground| ground.height)
    }

    pub(super) fn feel(
        &mut self,
        print: &Footprint,
        moment: &Moment,
        ground_under: &mut dyn FnMut(Vec3) -> Option<Ground>,
    ) {
        let is_settled = print.heading_for.is_none() && !self.swung;
        self.swung = print.heading_for.is_some();
        let creep = if is_settled { LONGEST_CREEP * moment.leg_length } else { 0.0 };
        let carried = moment.travel(self.velocity());
        for (corner, now) in self.corners.iter_mut().zip(print.corners) {
            let last = *corner + carried;
            *corner = if (now - last).with_y(0.0).length() < creep { last } else { now };
        }

        let riser = LOWEST_RISER * moment.leg_length;
        let reach = HIGHEST_STEP * moment.leg_length + STEEPEST_STAIRS * print.length;
        // On its way down, a foot trails over stairs that the body has left.
        let in_reach = -reach..(self.height(moment) + riser - moment.place.y).min(2.0 * reach).max(reach);
        let mut under = |point: Vec3| {
            let ground = ground_under(point.with_y(moment.place.y))?;
            let normal = ground.normal.try_normalize().filter(|normal| normal.y > 0.5).unwrap_or(Vec3::Y);
            let height = ground.height + Ground { normal, ..ground }.rise_along(print.ankle - point);
            let is_sound = in_reach.contains(&(height - moment.place.y)) && ground.velocity.is_finite();
            is_sound.then_some(Ground { height, normal, ..ground })
        };

        let grounds = self.corners.map(&mut under);
        self.ground = grounds.into_iter().flatten().max_by(|a, b| a.height.total_cmp(&b.height));
        let tread = self.height(moment);
        let bears =
            |ground: Option<Ground>| ground.is_some_and(|ground| (ground.height - tread).abs() < riser);
        self.overhangs = self.ground.is_some() && !grounds.into_iter().all(bears);
        self.coming_height = print.heading_for.and_then(|way| {
            let leading = self.corners.into_iter().max_by(|a, b| (a - b).dot(way).total_cmp(&0.0))?;
            Some(under(leading + way)?.height)
        });

        self.way_out = Vec3::ZERO;
        if !self.overhangs || !(self.swung || moment.stands()) {
            return;
        }
        // It goes onto the tread or off it, whichever is nearer, but does not draw back from one that the body is coming to.
        let under_ball = under(print.ball);
        if !bears(under_ball) {
            let borne = self.corners.into_iter().zip(grounds).filter(|&(_, ground)| bears(ground));
            let sum: Vec4 = borne.map(|(corner, _)| corner.extend(1.0)).sum();
            let onto = (sum.truncate() / sum.w - print.ball).with_y(0.0);
            let goes_onto = match under_ball.map(|ground| ground.height) {
                None => true,
                Some(below)
                    if tread - below > HIGHEST_RISER * moment.leg_length + STEEPEST_STAIRS * print.length =>
                {
                    tread + below < 2.0 * moment.place.y
                }
                Some(_) => {
                    onto.dot(moment.way) > 0.0
                        || NEAR_TREAD.into_iter().all(|share| bears(under(print.ball + onto * share)))
                }
            };
            self.way_out = if goes_onto { onto } else { -onto }.normalize_or_zero();
        }
    }
}
