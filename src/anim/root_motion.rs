//! Splits a clip into the path that it travels, and a clip that plays in place.
//!
//! The path is measured at one joint in model space, so the travel may lie on any of its ancestors. In the held clip those
//! ancestors rest, and what hangs from them has new tracks. Held clips therefore blend as clips that were made in place do.

use super::clip::Clip;
use super::playhead::{Playhead, Wrap};
use super::skeleton::{Skeleton, Target};
use super::track::{Interpolation, Track};
use super::transform::{Transform, rotation_of};
use crate::handle::{ChannelId, JointId};
use glam::{Affine3A, Quat, Vec3, Vec4};
use std::f32::consts::{PI, TAU};

/// A path has keys at least this often, in seconds.
const LONGEST_GAP: f32 = 1.0 / 60.0;

// These lengths are shares of the model's size.

/// A clip that ends this near to its start ends where it began.
const SWAY: f32 = 0.015;
/// One whose lowest joint ends within this of its first height does not climb.
const STEP_HEIGHT: f32 = 0.04;
/// One that starts farther than this from the rest pose's place is moved there.
const NEAR_HOME: f32 = 0.11;
/// One that starts farther away than this is a piece of a take, and its facing means nothing.
const NEAR_STAGE: f32 = 0.4;

/// A clip that ends within this many radians of its first heading does not turn.
const SWAY_ANGLE: f32 = 0.17;
/// No stance turns the body farther from the front than this many radians.
const WIDEST_STANCE: f32 = 2.0;
/// A body that is tilted to a smaller cosine than this has no heading.
const UPRIGHT_COSINE: f32 = 0.3;
/// A smaller share of the size, or a smaller angle, is rounding.
const ROUNDING: f32 = 1e-3;

/// Which of a clip's motion is taken out of the pose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RootMotion {
    /// None.
    #[default]
    Off,
    /// Its travel along model space's x and z.
    Translation,
    /// That, and its turning about y.
    TranslationAndYaw,
    /// Both, and its height if it climbs: if the body's lowest joint ends at another height than it began.
    Full,
}

/// A turn about y, then a step.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stride {
    pub step: Vec3,
    pub yaw: f32,
}

impl Stride {
    /// This stride, and from where it ends `next`.
    fn then(self, next: Self) -> Self {
        Self { step: self.step + Quat::from_rotation_y(self.yaw) * next.step, yaw: self.yaw + next.yaw }
    }

    /// This stride with `weight` of one that is taken at the same time.
    pub fn plus(self, other: Self, weight: f32) -> Self {
        Self { step: self.step + other.step * weight, yaw: self.yaw + other.yaw * weight }
    }

    fn inverse(self) -> Self {
        Self { step: Quat::from_rotation_y(-self.yaw) * -self.step, yaw: -self.yaw }
    }

    /// This stride taken `times` times, by repeated doubling.
    fn repeated(self, times: i64) -> Self {
        let mut result = Self::default();
        let mut doubled = if times < 0 { self.inverse() } else { self };
        let mut remaining = times.unsigned_abs();
        while remaining > 0 {
            if remaining % 2 == 1 {
                result = result.then(doubled);
            }
            doubled = doubled.then(doubled);
            remaining /= 2;
        }
        result
    }

    pub fn to_transform(self) -> Transform {
        Transform { translation: self.step, rotation: Quat::from_rotation_y(self.yaw), scale: Vec3::ONE }
    }
}

/// How a clip has carried the character since its start. It has no keys if the clip stays in place.
#[derive(Default)]
pub(crate) struct RootPath {
    times: Vec<f32>,
    travelled: Vec<Stride>,
    pub covers_ground: bool,
}

impl RootPath {
    fn at(&self, time: f32) -> Stride {
        let after = self.times.partition_point(|&key| key < time).clamp(1, self.times.len() - 1);
        let share = (time - self.times[after - 1]) / (self.times[after] - self.times[after - 1]);
        Stride::default().plus(self.travelled[after - 1], 1.0 - share).plus(self.travelled[after], share)
    }

    /// The motion of a playhead on its way to `destination`, over however many laps.
    pub fn stride(&self, playhead: &Playhead, destination: f64) -> Stride {
        let Some(&whole_lap) = self.travelled.last() else { return Stride::default() };
        let start = playhead.time();
        let end = playhead.wrap.clip_time(destination, playhead.duration);
        let mut laps = 0;
        if playhead.wrap == Wrap::Loop {
            let skipped = (destination - f64::from(end)) - (playhead.elapsed - f64::from(start));
            laps = (skipped / f64::from(playhead.duration)).round() as i64;
        }

        let stride = self.at(start).inverse().then(whole_lap.repeated(laps)).then(self.at(end));
        // Whole turns would not cancel in a weighted sum.
        Stride { yaw: shortest(stride.yaw), ..stride }
    }
}

/// What is the same for all the clips of a rig.
pub(crate) struct RootSplitter<'a> {
    pub skeleton: &'a Skeleton,
    /// For each joint, whether any vertex follows it.
    pub has_weights: &'a [bool],
    pub size: f32,
    pub joint: JointId,
    pub mode: RootMotion,
}

impl RootSplitter<'_> {
    /// A clip's path, and the clip without it unless that is the clip itself.
    pub fn split(&self, clip: &Clip) -> (RootPath, Option<Clip>) {
        let rest = self.skeleton.rest_of(self.joint);
        let times = clip.key_times(LONGEST_GAP);
        let poses =
            Vec::from_iter(times.iter().map(|&time| clip.joint_in_model(self.skeleton, self.joint, time)));
        let places = Vec::from_iter(poses.iter().map(|pose| pose.translation.to_vec3()));
        let headings = headings(&poses, &rest);
        let last = times.len() - 1;

        let farthest =
            places.iter().map(|place| (place - places[0]).with_y(0.0).length()).fold(0.0, f32::max);
        let distance = (places[last] - places[0]).with_y(0.0).length();
        let covers_ground =
            goes_somewhere(distance / self.size, farthest / self.size, SWAY) || farthest > self.size;
        let widest = headings.iter().map(|heading| (heading - headings[0]).abs()).fold(0.0, f32::max);
        let turns = self.mode != RootMotion::Translation
            && goes_somewhere(shortest(headings[last] - headings[0]).abs(), widest, SWAY_ANGLE);
        let climb = (self.mode == RootMotion::Full).then(|| self.climb(clip)).flatten();

        let mut home = self.homecoming(places[0], headings[0], rest.translation.into());
        let mut path = RootPath { covers_ground, ..RootPath::default() };
        if covers_ground || turns || climb.is_some() {
            let to_home = home.unwrap_or_default().to_transform().to_affine();
            let start = to_home.transform_point3(places[0]);
            for ((&place, heading), time) in places.iter().zip(&headings).zip(&times) {
                let yaw = if turns { heading - headings[0] } else { 0.0 };
                let now = if covers_ground { to_home.transform_point3(place) } else { start };
                // The joint's own rise differs from the body's by what it has crouched or straightened.
                let height = climb.map_or(0.0, |[from, to]| {
                    place.y - places[0].y + (to - from - (places[last].y - places[0].y)) * time / times[last]
                });
                path.travelled
                    .push(Stride { step: (now - Quat::from_rotation_y(yaw) * start).with_y(height), yaw });
            }
            path.times.clone_from(&times);
            home.get_or_insert_default().step.y = climb.map_or(0.0, |[from, _]| -from);
        }

        let holds = |home: Stride| {
            let hold =
                |key| path.travelled.get(key).map_or(home, |stride: &Stride| stride.inverse().then(home));
            Vec::from_iter((0..times.len()).map(|key| hold(key).to_transform().to_affine()))
        };
        let held = home.map(|home| self.held(clip, &times, &holds(home)));
        (path, held)
    }

    /// What takes a clip that starts somewhere else to where the model rests.
    fn homecoming(&self, start: Vec3, heading: f32, home: Vec3) -> Option<Stride> {
        let distance = (start - home).with_y(0.0).length() / self.size;
        let faces_away = distance > NEAR_STAGE || heading.abs() > WIDEST_STANCE;
        let yaw = if faces_away { -heading } else { 0.0 };
        let step = (home - Quat::from_rotation_y(yaw) * start).with_y(0.0);
        (faces_away || distance > NEAR_HOME).then_some(Stride { step, yaw })
    }

    /// If a clip climbs, the heights of the ground under its first and its last frame.
    fn climb(&self, clip: &Clip) -> Option<[f32; 2]> {
        let is_below = self.skeleton.subtree(self.joint);
        let is_of_body = if self.has_weights.contains(&true) { self.has_weights } else { &is_below };
        let lowest_at = |time: Option<f32>| {
            let (mut pose, mut joints) = (self.skeleton.rest.clone(), Vec::new());
            if let Some(time) = time {
                clip.sample(time, &mut pose);
            }
            self.skeleton.to_model_space(&pose.joints, &mut joints);
            let of_body = joints.iter().zip(is_of_body).filter(|&(_, &is_of_body)| is_of_body);
            of_body.map(|(joint, _)| joint.translation.y).fold(f32::MAX, f32::min)
        };
        let [at_rest, start, end] = [None, Some(0.0), Some(clip.duration)].map(lowest_at);
        let ground =
            Some(start - at_rest).filter(|height| height.abs() > NEAR_HOME * self.size).unwrap_or(0.0);
        ((end - start).abs() > STEP_HEIGHT * self.size).then_some([ground, ground + end - start])
    }

    /// The clip as it is moved in model space by one of `holds` at each of `times`.
    fn held(&self, clip: &Clip, times: &[f32], holds: &[Affine3A]) -> Clip {
        let skeleton = self.skeleton;
        let top = skeleton.ancestors(self.joint).filter(|joint| self.has_weights[joint.index()]).last();
        let top = top.unwrap_or(self.joint);
        let mut is_stilled = vec![false; skeleton.parents.len()];
        for joint in skeleton.ancestors(top) {
            is_stilled[joint.index()] = true;
        }

        let mut tracks = Vec::new();
        for rider in riders(skeleton, clip, &is_stilled, top) {
            tracks.extend(self.held_tracks(clip, rider, times, holds));
        }
        let is_dropped = |target| match target {
            Target::Translation(joint) | Target::Rotation(joint) => is_stilled[joint.index()],
            Target::Scale(_) | Target::Channel(_) => false,
        };
        clip.with_tracks(skeleton, is_dropped, tracks)
    }

    /// The tracks that keep a joint in place under ancestors that neither move nor turn.
    fn held_tracks(
        &self,
        clip: &Clip,
        rider: JointId,
        times: &[f32],
        holds: &[Affine3A],
    ) -> Vec<Track<ChannelId>> {
        let rest = &self.skeleton.rest.joints;
        let (mut translations, mut rotations, mut is_turned) = (Vec::new(), Vec::new(), false);
        for (&time, hold) in times.iter().zip(holds) {
            let [mut moving, mut stilled] = [Affine3A::IDENTITY; 2];
            for ancestor in self.skeleton.ancestors(rider) {
                let local = clip.sample_joint(ancestor, rest[ancestor.index()], time);
                moving = local.to_affine() * moving;
                stilled = Transform { scale: local.scale, ..rest[ancestor.index()] }.to_affine() * stilled;
            }
            let change =
                Some(stilled.inverse() * *hold * moving).filter(Affine3A::is_finite).unwrap_or_default();
            let turn = rotation_of(&change.matrix3);
            let local = clip.sample_joint(rider, rest[rider.index()], time);
            translations.push(change.transform_point3(local.translation).extend(0.0));
            rotations.push(Vec4::from(turn * local.rotation));
            is_turned |= turn.xyz().length() > ROUNDING * ROUNDING;
        }

        let track = |target, values| Track {
            target,
            interpolation: Interpolation::Linear,
            times: times.to_vec(),
            values,
        };
        let turned = is_turned.then(|| track(Target::Rotation(rider), rotations));
        turned.into_iter().chain([track(Target::Translation(rider), translations)]).collect()
    }
}

/// The joints beside the stilled ones that the clip takes along: `top`, and such as feet that hang from the root.
fn riders(skeleton: &Skeleton, clip: &Clip, is_stilled: &[bool], top: JointId) -> Vec<JointId> {
    let mut moves = vec![false; is_stilled.len()];
    for joint in clip.targets_off_rest(&skeleton.rest).filter_map(Target::joint) {
        moves[joint.index()] = true;
    }
    for (joint, parent) in skeleton.parents.iter().enumerate().rev() {
        if let Some(parent) = parent.filter(|parent| !is_stilled[parent.index()]) {
            moves[parent.index()] |= moves[joint];
        }
    }

    let mut riders = Vec::new();
    for (joint, parent) in skeleton.joint_ids().zip(&skeleton.parents) {
        if parent.is_none_or(|parent| is_stilled[parent.index()]) {
            moves[joint.index()] |= joint == top || parent.is_some_and(|parent| moves[parent.index()]);
            if moves[joint.index()] && !is_stilled[joint.index()] {
                riders.push(joint);
            }
        }
    }
    riders
}

/// Whether a clip's `net` change is more than the sway of one that ends as it began, and goes as far as `most` on its way.
fn goes_somewhere(net: f32, most: f32, sway: f32) -> bool {
    net > sway || (net > most / 2.0 && net > ROUNDING)
}

/// The turn about y of each pose from the rest, without jumps. Through a roll it passes evenly from before to after.
fn headings(poses: &[Affine3A], rest: &Affine3A) -> Vec<f32> {
    let from_rest = rotation_of(&rest.matrix3).inverse();
    let mut headings: Vec<f32> = Vec::new();
    for (key, pose) in poses.iter().enumerate() {
        let turn = rotation_of(&pose.matrix3) * from_rest;
        if (turn * Vec3::Y).y > UPRIGHT_COSINE {
            let heading = shortest(2.0 * turn.y.atan2(turn.w));
            let before = headings.last().copied().unwrap_or(heading);
            let count = key + 1 - headings.len();
            headings.extend(
                (1..=count).map(|step| before + shortest(heading - before) * step as f32 / count as f32),
            );
        }
    }
    headings.resize(poses.len(), headings.last().copied().unwrap_or(0.0));
    headings
}

/// The same angle, from -pi to pi.
pub(crate) fn shortest(angle: f32) -> f32 {
    if angle.abs() <= PI { angle } else { (angle + PI).rem_euclid(TAU) - PI }
}
