//! Where a rig's floor is, which way is up, and which way it faces.

use super::body::{Body, basis, nearest_axis};
use crate::anim::{Clip, rotation_of};
use crate::model::{Asset, HumanBone};
use glam::{Quat, Vec3};
use std::ops::RangeInclusive;

// These heights are shares of the leg's length.

/// The lowest joint of a body that is on a floor through the origin.
const ON_THE_FLOOR: RangeInclusive<f32> = -0.05..=0.3;
/// The lowest joint of all that a body may do over such a floor. Clips that stay outside this have another floor.
const OVER_THE_FLOOR: RangeInclusive<f32> = -0.4..=0.95;
/// The usual heights of the ankles and of the toes' joints, for a rig that never shows its own.
const USUAL_HEIGHTS: [f32; 2] = [0.09, 0.03];
/// All of a file's clips together are looked at in about this many poses.
const SAMPLE_COUNT: usize = 256;
/// A body is at its lowest in this share of the poses. The very lowest may be a capture's noise.
const LOW_SHARE: f32 = 0.05;
/// A body stands along an axis if its back is within this cosine of it on average.
const STANDING_COSINE: f32 = 0.7;
/// This share of a model's clips decides the way that it faces. Fewer clips than this may merely start turned.
const AGREEING_SHARE: f32 = 0.8;
const FEWEST_AGREEING: usize = 3;

#[derive(Clone, Debug)]
pub(super) struct Stage {
    /// From the standard body's space to model space.
    pub basis: Quat,
    /// The point from which travel counts.
    pub origin: Vec3,
    /// The [heights](Body::foot_heights) of feet that stand flat on the floor.
    pub standing_heights: [f32; 2],
}

impl Stage {
    /// The stage of a rig that rests in a frame of some motion. It has +y up, and stands as it was bound.
    pub fn under_posed(rest: &Body, bound: &Body) -> Self {
        let as_bound = Self::under(bound);
        let is_upright = |body: &Body| body.up().y > STANDING_COSINE;
        let faces_as_bound = !is_upright(rest) || rest.left().dot(bound.left()) > STANDING_COSINE / 2.0;
        let mut stage = if as_bound.up() == Vec3::Y && faces_as_bound {
            as_bound.clone()
        } else {
            Self::facing_as(rest, Vec3::Y)
        };
        stage.standing_heights = if as_bound.is_on_the_floor(bound) {
            as_bound.standing_heights
        } else {
            rest.foot_heights(Vec3::Y)
        };
        stage
    }

    /// The stage of a rig that only its motion tells about. It faces as its first clip begins.
    pub fn of_motion(poses: &PoseSamples) -> Self {
        let others = [Vec3::Z, nearest_axis(poses.mean_up())];
        let is_y_up = poses.mean_up().y > STANDING_COSINE;
        let up = others.into_iter().find(|&up| !is_y_up && poses.stand_along(up)).unwrap_or(Vec3::Y);
        Self { origin: Vec3::ZERO, ..Self::facing_as(&poses.starts()[0], up) }.with_floor_of(poses)
    }

    pub fn under(body: &Body) -> Self {
        Self::facing_as(body, nearest_axis(body.up() + body.up_the_legs()))
    }

    fn facing_as(body: &Body, up: Vec3) -> Self {
        let left = nearest_axis(body.left().reject_from_normalized(up));
        Self { basis: basis(up, left), origin: body.pelvis(), standing_heights: body.foot_heights(up) }
    }

    /// The stage on which a rig's own clips were made. Captures often rest with their hips at the origin, and some lie down there.
    pub fn of_clips(mut self, asset: &Asset, rest: &Body) -> Self {
        let poses = PoseSamples::take(asset, rest);
        let Some(body) = poses.all().first() else { return self };
        if self.is_on_the_floor(body) && poses.are_over_the_floor(self.up()) {
            return self;
        }
        if !self.is_on_the_floor(body)
            && let Some(up) = [self.up(), Vec3::Y, Vec3::Z].into_iter().find(|&up| poses.stand_along(up))
            && up != self.up()
        {
            self.basis = Quat::from_rotation_arc(self.up(), up) * self.basis;
            self.origin = Vec3::ZERO;
        }
        self.with_floor_of(&poses)
    }

    fn with_floor_of(mut self, poses: &PoseSamples) -> Self {
        let (up, body) = (self.up(), &poses.all()[0]);
        self.standing_heights =
            [0, 1].map(|part| poses.quantile(LOW_SHARE, |body| body.foot_heights(up)[part]));
        if poses.are_over_the_floor(up) && !self.is_on_the_floor(body) {
            let [ankle, toes] = USUAL_HEIGHTS.map(|share| share * body.leg_length());
            self.standing_heights = [ankle, if body.has_toes() { toes } else { ankle }];
        }
        self
    }

    fn is_on_the_floor(&self, body: &Body) -> bool {
        ON_THE_FLOOR.contains(&(self.standing_heights[0].min(self.standing_heights[1]) / body.leg_length()))
    }

    /// The height of the floor itself.
    pub fn floor(&self, body: &Body) -> f32 {
        if self.is_on_the_floor(body) {
            0.0
        } else {
            self.standing_heights[0] - USUAL_HEIGHTS[0] * body.leg_length()
        }
    }

    pub fn up(&self) -> Vec3 {
        nearest_axis(self.basis * Vec3::Y)
    }

    /// How far the lowest part of either sole is above the floor.
    pub fn clearance(&self, body: &Body) -> f32 {
        let [ankle, toes] = body.foot_heights(self.up());
        (ankle - self.standing_heights[0]).min(toes - self.standing_heights[1])
    }

    /// How far a point is above the lowest joint of a standing body.
    pub fn height(&self, point: Vec3) -> f32 {
        point.dot(self.up()) - self.standing_heights[0].min(self.standing_heights[1])
    }
}

/// The level axis that a rig faces along as its clips begin, if they agree. Some rigs are bound facing another way.
pub(super) fn agreed_facing(asset: &Asset, rest: &Body) -> Option<Vec3> {
    let start = |clip: &Clip| {
        let place = |bone: HumanBone| {
            Some(clip.joint_in_model(rest.skeleton, rest.humanoid.joint(bone)?, 0.0).translation)
        };
        let left = Vec3::from(place(HumanBone::LeftUpperLeg)? - place(HumanBone::RightUpperLeg)?);
        Some(nearest_axis(left.cross(Vec3::Y).try_normalize()?))
    };
    let is_turned_above_hips = |clip: &Clip| {
        let parent = rest.skeleton.parents[rest.humanoid.joint(HumanBone::Hips)?.index()]?;
        let turn = rotation_of(&clip.joint_in_model(rest.skeleton, parent, 0.0).matrix3);
        Some(turn.angle_between(rest.joint_rotation(parent)) > STANDING_COSINE.acos())
    };

    let starts = Vec::from_iter(asset.moving_clips().take(SAMPLE_COUNT).filter_map(start));
    let is_meant = starts.len() >= FEWEST_AGREEING
        || asset.moving_clips().all(|clip| is_turned_above_hips(clip) == Some(true));
    let is_agreed = |axis: &Vec3| {
        starts.iter().filter(|&start| start == axis).count() as f32 >= AGREEING_SHARE * starts.len() as f32
    };
    starts.iter().copied().find(is_agreed).filter(|_| is_meant).or(asset.facing_in_dropped_clips)
}

/// The first frame of each clip that moves joints, and then poses spread over them.
pub(super) struct PoseSamples<'a> {
    bodies: Vec<Body<'a>>,
    clip_count: usize,
}

impl<'a> PoseSamples<'a> {
    pub fn take(asset: &Asset, rest: &Body<'a>) -> Self {
        // A huge rig gets fewer, so that they take little memory.
        let count = SAMPLE_COUNT.min(SAMPLE_COUNT * SAMPLE_COUNT / rest.joints.len()).max(1);
        let clips = Vec::from_iter(asset.moving_clips().take(count));
        let body_at = |clip: &Clip, time: f32| {
            let (mut pose, mut body) = (asset.skeleton.rest.clone(), rest.clone());
            clip.sample(time, &mut pose);
            body.set_pose(&pose.joints);
            body
        };
        let mut bodies = Vec::from_iter(clips.iter().map(|clip| body_at(clip, 0.0)));
        for clip in &clips {
            let steps = count / clips.len();
            bodies.extend(
                (0..steps).map(|step| body_at(clip, clip.duration * (step as f32 + 0.5) / steps as f32)),
            );
        }
        Self { bodies, clip_count: clips.len() }
    }

    pub fn starts(&self) -> &[Body<'a>] {
        &self.bodies[..self.clip_count]
    }

    pub fn all(&self) -> &[Body<'a>] {
        &self.bodies[self.clip_count..]
    }

    /// Whether they mostly stand on a floor through the origin that has this normal.
    fn stand_along(&self, up: Vec3) -> bool {
        let usual_height = self.quantile(0.5, |body| body.lowest(up) / body.leg_length());
        self.mean_up().dot(up) > STANDING_COSINE && ON_THE_FLOOR.contains(&usual_height)
    }

    fn are_over_the_floor(&self, up: Vec3) -> bool {
        OVER_THE_FLOOR.contains(&self.quantile(LOW_SHARE, |body| body.lowest(up) / body.leg_length()))
    }

    fn mean_up(&self) -> Vec3 {
        self.all().iter().map(Body::up).sum::<Vec3>().normalize_or_zero()
    }

    /// The value of `measure` that `share` of the poses stay below.
    fn quantile(&self, share: f32, measure: impl Fn(&Body) -> f32) -> f32 {
        let mut values: Vec<f32> = self.all().iter().map(measure).collect();
        values.sort_by(f32::total_cmp);
        values.get((share * values.len() as f32) as usize).copied().unwrap_or(0.0)
    }
}
