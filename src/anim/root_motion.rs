//! Splits a clip into the path that it travels, and a clip that plays in place.
//!
//! The path is measured at one joint in model space, so the travel may lie on any of its ancestors. In the held clip those
//! ancestors rest, and what hangs from them has new tracks. Held clips therefore blend as clips that were made in place do.

use super::clip::Clip;
use super::course::{Course, ROUNDING, Traveller};
use super::playhead::{Playhead, Wrap};
use super::skeleton::{Skeleton, Target};
use super::track::{Interpolation, Track};
use super::transform::{Transform, rotation_of, shortest};
use crate::handle::{ChannelId, JointId};
use glam::{Affine3A, Quat, Vec3, Vec4};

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
    pub traveller: Traveller<'a>,
    pub mode: RootMotion,
}

impl RootSplitter<'_> {
    /// A clip's path, and the clip without it unless that is the clip itself.
    pub fn split(&self, clip: &Clip) -> (RootPath, Option<Clip>) {
        let course = Course::new(self.traveller, clip);
        let climb = (self.mode == RootMotion::Full).then(|| course.climb()).flatten();
        let homecoming = course.homecoming();
        let (yaw, step) = homecoming.unwrap_or_default();
        let home = Stride { yaw, step: step.with_y(climb.map_or(0.0, |[from, _]| -from)) };
        let path = self.path(&course, home, climb);
        if homecoming.is_none() && path.times.is_empty() {
            return (path, None);
        }

        let hold = |key| path.travelled.get(key).map_or(home, |stride: &Stride| stride.inverse().then(home));
        let holds = Vec::from_iter((0..course.times.len()).map(|key| hold(key).to_transform().to_affine()));
        let held = self.held(clip, &course.times, &holds);
        (path, Some(held))
    }

    /// The path of a course that `home` has brought to where the model rests.
    fn path(&self, course: &Course, home: Stride, climb: Option<[f32; 2]>) -> RootPath {
        let Course { times, places, headings, .. } = course;
        let covers_ground = course.covers_ground();
        let turns = self.mode != RootMotion::Translation && course.turns();
        if !covers_ground && !turns && climb.is_none() {
            return RootPath::default();
        }

        let to_home = home.to_transform().to_affine();
        let start = to_home.transform_point3(places[0]);
        let mut travelled = Vec::new();
        for ((&place, heading), time) in places.iter().zip(headings).zip(times) {
            let yaw = if turns { heading - headings[0] } else { 0.0 };
            let now = if covers_ground { to_home.transform_point3(place) } else { start };
            // The joint's own rise differs from the body's by what it has crouched or straightened.
            let height = climb.map_or(0.0, |[from, to]| {
                place.y - places[0].y + (to - from - course.way().y) * time / times[times.len() - 1]
            });
            travelled.push(Stride { step: (now - Quat::from_rotation_y(yaw) * start).with_y(height), yaw });
        }
        RootPath { times: times.clone(), travelled, covers_ground }
    }

    /// The clip as it is moved in model space by one of `holds` at each of `times`.
    fn held(&self, clip: &Clip, times: &[f32], holds: &[Affine3A]) -> Clip {
        let Traveller { skeleton, has_weights, joint, .. } = self.traveller;
        let top =
            skeleton.ancestors(joint).filter(|above| has_weights[above.index()]).last().unwrap_or(joint);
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
        let skeleton = self.traveller.skeleton;
        let rest = &skeleton.rest.joints;
        let (mut translations, mut rotations, mut is_turned) = (Vec::new(), Vec::new(), false);
        for (&time, hold) in times.iter().zip(holds) {
            let [mut moving, mut stilled] = [Affine3A::IDENTITY; 2];
            for ancestor in skeleton.ancestors(rider) {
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
