//! Feels for the host's ground under one foot, and ahead of it.

use super::foot::Moment;
use glam::{Vec3, Vec4};

// Lengths are shares of a leg's length.

/// Ground is out of reach if it lies farther above or below the model's floor than this, and this share of the boot's length.
const HIGHEST_STEP: f32 = 0.7;
const STEEPEST_STAIRS: f32 = 0.6;
/// Ground that differs in height by this is another tread.
const LOWEST_RISER: f32 = 0.06;
/// A locked foot feels for the ground where it last did, until it has crept this far. Else it would hop on and off an edge.
const LONGEST_CREEP: f32 = 0.1;
/// A swinging foot rises for the ground that it would reach in this many seconds.
const FORESIGHT: f32 = 0.12;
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
}

/// Where a foot is, in world space.
pub(super) struct Footprint {
    pub corners: [Vec3; 4],
    pub ball: Vec3,
    pub ankle: Vec3,
    pub length: f32,
    /// That of a foot that is not locked.
    pub velocity: Option<Vec3>,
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
}

impl Footing {
    pub fn velocity(&self) -> Vec3 {
        self.ground.map_or(Vec3::ZERO, |ground| ground.velocity)
    }

    pub(super) fn height(&self, moment: &Moment) -> f32 {
        self.ground.map_or(moment.floor, |ground| ground.height)
    }

    pub(super) fn feel(
        &mut self,
        print: &Footprint,
        moment: &Moment,
        ground_under: &mut dyn FnMut(Vec3) -> Option<Ground>,
    ) {
        let creep = if print.velocity.is_none() { LONGEST_CREEP * moment.leg_length } else { 0.0 };
        let carried = moment.travel(self.velocity());
        for (corner, now) in self.corners.iter_mut().zip(print.corners) {
            let last = *corner + carried;
            *corner = if (now - last).with_y(0.0).length() < creep { last } else { now };
        }

        let riser = LOWEST_RISER * moment.leg_length;
        let reach = HIGHEST_STEP * moment.leg_length + STEEPEST_STAIRS * print.length;
        // On its way down, a foot trails over stairs that the body has left.
        let in_reach = -reach..(self.height(moment) + riser - moment.floor).min(2.0 * reach).max(reach);
        let mut under = |point: Vec3| {
            let ground = ground_under(point.with_y(moment.floor))?;
            let normal = ground.normal.try_normalize().filter(|normal| normal.y > 0.5).unwrap_or(Vec3::Y);
            let height = ground.height + (point - print.ankle).with_y(0.0).dot(normal) / normal.y;
            let is_sound = in_reach.contains(&(height - moment.floor)) && ground.velocity.is_finite();
            is_sound.then_some(Ground { height, normal, ..ground })
        };

        let grounds = self.corners.map(&mut under);
        self.ground = grounds.into_iter().flatten().max_by(|a, b| a.height.total_cmp(&b.height));
        let tread = self.height(moment);
        let bears =
            |ground: Option<Ground>| ground.is_some_and(|ground| (ground.height - tread).abs() < riser);
        self.overhangs = self.ground.is_some() && !grounds.into_iter().all(bears);
        (self.coming_height, self.way_out) = (None, Vec3::ZERO);
        let Some(velocity) = print.velocity else { return };

        let leading = self.corners.into_iter().max_by(|a, b| (a - b).dot(velocity).total_cmp(&0.0));
        let coming = leading.and_then(|corner| under(corner + velocity * FORESIGHT));
        self.coming_height = coming.map(|ground| ground.height);

        // It goes onto the tread or off it, whichever is nearer, but does not draw back from one that the body is coming to.
        if self.overhangs && !bears(under(print.ball)) {
            let borne = self.corners.into_iter().zip(grounds).filter(|&(_, ground)| bears(ground));
            let sum: Vec4 = borne.map(|(corner, _)| corner.extend(1.0)).sum();
            let onto = (sum.truncate() / sum.w - print.ball).with_y(0.0);
            let goes_onto = onto.dot(moment.way) > 0.0
                || NEAR_TREAD.into_iter().all(|share| bears(under(print.ball + onto * share)));
            self.way_out = if goes_onto { onto } else { -onto }.normalize_or_zero();
        }
    }
}
