//! Where a rig's floor is, which way is up, and which way it faces.

use super::body::{Body, basis, nearest_axis};
use crate::model::asset::Asset;
use glam::{Quat, Vec3};
use std::ops::RangeInclusive;

/// Feet are on a floor through the origin at these heights, as shares of the leg.
const ON_THE_FLOOR: RangeInclusive<f32> = -0.05..=0.3;

/// All of a file's clips together are looked at in about this many poses.
const SAMPLE_COUNT: usize = 256;

/// Feet are on the floor in at least one of this many poses. The lowest few may be a capture's noise.
const LOW_QUANTILE: usize = 20;

pub(super) struct Stage {
    /// From the standard body's space to model space.
    pub basis: Quat,
    /// The point from which travel counts.
    pub origin: Vec3,
    /// The [heights](Body::foot_heights) of feet that stand flat on the floor.
    standing_heights: [f32; 2],
}

impl Stage {
    /// The stage that a body stands on.
    pub fn under(rest: &Body) -> Self {
        let up = nearest_axis(rest.up() + rest.up_the_legs());
        let left = nearest_axis(rest.left().reject_from_normalized(up));
        Self { basis: basis(up, left), origin: rest.pelvis(), standing_heights: rest.foot_heights(up) }
    }

    /// The stage on which clips were made. Captures often rest with their hips at the origin, and some lie down there.
    pub fn of_clips(asset: &Asset, rest: &Body) -> Self {
        let at_rest = Self::under(rest);
        let leg_length = rest.leg_length();
        let is_on_floor =
            |heights: [f32; 2]| ON_THE_FLOOR.contains(&(heights[0].min(heights[1]) / leg_length));
        if is_on_floor(at_rest.standing_heights) && rest.up().dot(rest.up_the_legs()) > 0.0 {
            return at_rest;
        }

        let samples = FootSamples::take(asset, rest);
        let stands_along =
            |up: &Vec3| samples.mean_up.dot(*up) > 0.7 && is_on_floor(samples.quantile(*up, 2));
        let up = [at_rest.up(), Vec3::Y, Vec3::Z].into_iter().find(stands_along).unwrap_or(at_rest.up());
        let basis = Quat::from_rotation_arc(at_rest.up(), up) * at_rest.basis;
        let origin = if up == at_rest.up() { at_rest.origin } else { Vec3::ZERO };
        Self { basis, origin, standing_heights: samples.quantile(up, LOW_QUANTILE) }
    }

    pub fn up(&self) -> Vec3 {
        nearest_axis(self.basis * Vec3::Y)
    }

    /// How far the lowest part of either sole is above the floor.
    pub fn clearance(&self, body: &Body) -> f32 {
        let [ankle, toes] = body.foot_heights(self.up());
        (ankle - self.standing_heights[0]).min(toes - self.standing_heights[1])
    }
}

/// What poses spread over all clips say about the floor.
struct FootSamples {
    mean_up: Vec3,
    /// For each pose, the feet's heights along each signed axis.
    heights: Vec<(Vec3, [f32; 2])>,
}

impl FootSamples {
    fn take(asset: &Asset, rest: &Body) -> Self {
        let mut samples = Self { mean_up: Vec3::ZERO, heights: Vec::new() };
        let mut body = rest.clone();
        let clips = &asset.clips[..asset.clips.len().min(SAMPLE_COUNT)];
        for clip in clips {
            let mut pose = asset.skeleton.rest.clone();
            let count = SAMPLE_COUNT / clips.len();
            for step in 0..count {
                clip.sample(clip.duration * (step as f32 + 0.5) / count as f32, &mut pose);
                body.set_pose(&pose.joints);
                samples.mean_up += body.up();
                for up in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
                    samples.heights.push((up, body.foot_heights(up)));
                }
            }
        }
        samples.mean_up = samples.mean_up.normalize_or_zero();
        samples
    }

    /// The heights along `up` that one in `divisor` poses stays below.
    fn quantile(&self, up: Vec3, divisor: usize) -> [f32; 2] {
        std::array::from_fn(|part| {
            let along = self.heights.iter().filter(|(axis, _)| *axis == up);
            let mut heights: Vec<f32> = along.map(|(_, heights)| heights[part]).collect();
            heights.sort_by(f32::total_cmp);
            heights.get(heights.len() / divisor).copied().unwrap_or(0.0)
        })
    }
}
