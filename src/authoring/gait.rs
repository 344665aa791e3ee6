//! Finds from a clip's feet how it walks: when it steps, how often, and how fast.

use crate::anim::{Clip, Course, Gait};
use crate::bounds::Aabb;
use crate::error::{Result, ensure};
use crate::handle::{ClipId, JointId, Key};
use crate::model::{HumanBone, Model, Side};
use glam::{Quat, Vec2, Vec3};
use std::f32::consts::TAU;
use std::sync::Arc;

/// A clip is looked at this often in a second, and within these counts.
const SAMPLE_RATE: f32 = 60.0;
const FEWEST_SAMPLES: usize = 48;
const MOST_SAMPLES: usize = 1024;
/// A cycle takes at least this many of them.
const SAMPLES_IN_A_CYCLE: usize = 12;

/// Toes within this share of a leg's length of their lowest are on the ground, if the ankle is within this share of its rise.
const CONTACT_HEIGHT: f32 = 0.045;
const LOW_ANKLE_SHARE: f32 = 0.35;
/// That rise counts as at least this share of the length, since that of a level ankle is noise.
const LEAST_RISE: f32 = 0.02;
/// A [stroke](LegPaths::stroke) of less than this share of the square of that length has no direction.
const WEAKEST_STROKE: f32 = 0.02;

// These are shares of the model's size.

/// Feet that pass each other by less than this take no steps.
const SHORTEST_STEP: f32 = 0.02;
/// A clip that goes less far than this in a second stands.
const SLOWEST: f32 = 0.03;

impl Model {
    /// The velocity of a looping clip in model space: that of its travel, or, if it was made in place, that at which its feet
    /// would not slide. It is zero for a clip that stands. A piece of a take counts as root motion plays it, facing the front.
    pub fn clip_velocity(&self, clip: impl Key<ClipId>) -> Result<Vec3> {
        Ok(self.gait(self.clips().find(clip)?).velocity)
    }

    /// This model with a clip's gait given, for a rig whose feet the [humanoid map](Self::humanoid) does not find. The clip
    /// has so many `cycles` of a step with each foot, and its left foot is farthest along its way at `first_step` seconds.
    pub fn with_gait(&self, clip: impl Key<ClipId>, cycles: u8, first_step: f32) -> Result<Self> {
        let clip = self.clips().find(clip)?;
        ensure!(cycles > 0 && first_step.is_finite(), "a gait needs a cycle, and a finite time");
        let mut asset = self.asset().clone();
        Arc::make_mut(&mut asset.clips[clip.index()]).given_gait = Some((first_step, cycles));
        Ok(self.with_same_rig(asset))
    }

    #[inline]
    pub(crate) fn gait(&self, clip: ClipId) -> Gait {
        *self.prepared.gaits[clip.index()].get_or_init(|| self.measure_gait(self.rig().clip(clip)))
    }

    #[cold]
    fn measure_gait(&self, clip: &Clip) -> Gait {
        let mut gait = Gait { first_step: 0.0, cycles: 1, velocity: Vec3::ZERO, takes_steps: false };
        let humanoid = self.humanoid();
        let has_weights = |&joint: &JointId| self.joint_has_weights(joint).unwrap_or(false);
        let body =
            humanoid.joint(HumanBone::Hips).or_else(|| self.asset().skeleton.joint_ids().find(has_weights));
        let Some(body) = body.filter(|_| clip.duration > 0.0) else { return gait };
        let count = ((clip.duration * SAMPLE_RATE) as usize).clamp(FEWEST_SAMPLES, MOST_SAMPLES);
        let interval = clip.duration / count as f32;
        let path = |joint: JointId| {
            let place = |sample| clip.joint_in_model(&self.asset().skeleton, joint, sample as f32 * interval);
            Vec::from_iter((0..=count).map(|sample| place(sample).translation.to_vec3()))
        };
        let traveller = self.traveller(body);
        let moving = |velocity: Vec3| {
            Some(velocity.with_y(0.0)).filter(|level| level.length() > SLOWEST * traveller.size)
        };
        let course = Course::new(traveller, clip);
        let travel = moving(course.way() / clip.duration).filter(|_| course.covers_ground());
        gait.velocity = travel.unwrap_or_default();

        let leg = |side: Side| {
            let of = |bone: HumanBone| humanoid.joint(bone.on(side)).map(path);
            let ankle = of(HumanBone::LeftFoot)?;
            let toes = of(HumanBone::LeftToes).unwrap_or_else(|| ankle.clone());
            Some(LegPaths { thigh: of(HumanBone::LeftUpperLeg)?, ankle, toes })
        };
        if let [Some(left), Some(right)] = Side::BOTH.map(leg) {
            let velocity = travel.or_else(|| moving(-ground_shift([&left, &right]) / interval));
            let way = velocity.unwrap_or_default().normalize_or_zero();
            let leads =
                Vec::from_iter((0..count).map(|sample| (left.ankle[sample] - right.ankle[sample]).dot(way)));
            let (cycles, wave) = strongest_wave(&leads);
            if let Some(velocity) = velocity.filter(|_| wave.length() > SHORTEST_STEP * traveller.size) {
                gait = Gait { first_step: wave.to_angle() / TAU, cycles, velocity, takes_steps: true };
            }
        }
        gait.velocity =
            Quat::from_rotation_y(course.homecoming().map_or(0.0, |(yaw, _)| yaw)) * gait.velocity;
        match clip.given_gait {
            Some((time, cycles)) => Gait {
                first_step: time / clip.duration * f32::from(cycles),
                cycles,
                takes_steps: true,
                ..gait
            },
            None => gait,
        }
    }
}

/// The places of a leg's joints in each sample.
struct LegPaths {
    thigh: Vec<Vec3>,
    ankle: Vec<Vec3>,
    toes: Vec<Vec3>,
}

impl LegPaths {
    fn spans(&self) -> impl Iterator<Item = Vec3> {
        self.ankle.iter().zip(&self.thigh).map(|(ankle, thigh)| ankle - thigh)
    }

    /// The way that the foot pushes the ground: a leg is longer while it bears the body than while it swings.
    fn stroke(&self) -> Vec3 {
        let spans = Vec::from_iter(self.spans());
        let mean = spans.iter().map(|span| span.length()).sum::<f32>() / spans.len() as f32;
        let parts =
            spans.array_windows().map(|[from, to]| (to - from) * (from.midpoint(*to).length() - mean));
        parts.sum::<Vec3>().with_y(0.0)
    }
}

/// How far the ground moves from one sample to the next: the median for the feet while they touch it.
fn ground_shift(legs: [&LegPaths; 2]) -> Vec3 {
    let length = legs[0].spans().map(Vec3::length).fold(0.0, f32::max);
    // On short legs, a foot may swing lower than it stands.
    let stroke = Some(legs[0].stroke() + legs[1].stroke());
    let stroke = stroke.filter(|stroke| stroke.length() > WEAKEST_STROKE * length * length);
    let mut shifts = Vec::new();
    for LegPaths { ankle, toes, .. } in legs {
        let shift = |sample: usize| toes[sample] - toes[sample - 1];
        let pushes = |&sample: &usize| stroke.is_none_or(|stroke| shift(sample).dot(stroke) > 0.0);
        let pushing = || (1..toes.len()).filter(pushes);
        let [of_ankle, of_toes] =
            [ankle, toes].map(|path| Aabb::from_points(pushing().map(|sample| path[sample])));
        let low_ankle =
            of_ankle.min.y + LOW_ANKLE_SHARE * (of_ankle.max.y - of_ankle.min.y).max(LEAST_RISE * length);
        let touching = |band: f32| {
            let touches =
                |sample: usize| toes[sample].y < of_toes.min.y + band && ankle[sample].y <= low_ankle;
            Vec::from_iter(pushing().filter(|&sample| touches(sample - 1) && touches(sample)).map(shift))
        };
        // Toes that dip through the floor for an instant say nothing of where it is.
        let near = touching(CONTACT_HEIGHT * length);
        shifts.extend(if near.is_empty() { touching(f32::INFINITY) } else { near });
    }
    Vec3::from_array(std::array::from_fn(|axis| {
        shifts.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
        shifts.get(shifts.len() / 2).map_or(0.0, |median| median[axis])
    }))
}

/// How often the strongest wave in some samples repeats, and that wave: its length is the amplitude, and its angle the phase.
fn strongest_wave(samples: &[f32]) -> (u8, Vec2) {
    let count = samples.len() as f32;
    let wave = |cycles: u8| {
        let part = |(index, value): (usize, &f32)| {
            Vec2::from_angle(TAU * f32::from(cycles) * index as f32 / count) * value
        };
        (cycles, samples.iter().enumerate().map(part).sum::<Vec2>() * 2.0 / count)
    };
    let waves = (1..=(samples.len() / SAMPLES_IN_A_CYCLE) as u8).map(wave);
    waves.max_by(|(_, a), (_, b)| a.length().total_cmp(&b.length())).unwrap_or((1, Vec2::ZERO))
}
