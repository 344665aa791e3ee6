//! Animations as they are authored: tracks and events, baked once into a [`Clip`].

use super::clip::{Clip, ClipEvent, ConstantTrack};
use super::curves::Curves;
use super::skeleton::{Pose, Skeleton, Target};
use super::track::{Interpolation, Track};
use crate::error::{At, Result, ensure};
use crate::handle::{JointId, MorphId};
use foldhash::{HashMap, HashSet};
use glam::{Quat, Vec3, Vec4};
use std::ops::Range;
use std::sync::Arc;

/// The tracks of a clip, for [`ModelBuilder::add_clip`](crate::ModelBuilder::add_clip) or
/// [`Model::with_clip`](crate::Model::with_clip).
///
/// Times are in seconds and never decrease. Before its first key and after its last, a track holds
/// that key. A later track for the same property replaces an earlier one.
#[derive(Clone, Debug, Default)]
pub struct ClipBuilder {
    pub(crate) tracks: Vec<Track>,
    /// The clip lasts at least this long.
    pub(crate) duration: f32,
    events: Vec<ClipEvent>,
    additive_reference: Option<Pose>,
}

impl ClipBuilder {
    /// A clip that moves nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Animates a joint's translation.
    pub fn add_translation(
        &mut self,
        joint: JointId,
        interpolation: Interpolation,
        times: &[f32],
        keys: &[Vec3],
    ) -> &mut Self {
        self.add_track(
            Target::Translation(joint),
            interpolation,
            times,
            keys.iter().map(|key| key.extend(0.0)),
        )
    }

    /// Animates a joint's rotation.
    pub fn add_rotation(
        &mut self,
        joint: JointId,
        interpolation: Interpolation,
        times: &[f32],
        keys: &[Quat],
    ) -> &mut Self {
        self.add_track(Target::Rotation(joint), interpolation, times, keys.iter().map(|&key| key.into()))
    }

    /// Animates a joint's scale.
    pub fn add_scale(
        &mut self,
        joint: JointId,
        interpolation: Interpolation,
        times: &[f32],
        keys: &[Vec3],
    ) -> &mut Self {
        self.add_track(Target::Scale(joint), interpolation, times, keys.iter().map(|key| key.extend(0.0)))
    }

    /// Animates a blend shape's weight.
    pub fn add_morph_weight(
        &mut self,
        morph: MorphId,
        interpolation: Interpolation,
        times: &[f32],
        keys: &[f32],
    ) -> &mut Self {
        self.add_track(Target::Morph(morph), interpolation, times, keys.iter().map(|&key| Vec4::X * key))
    }

    /// Names a moment, which [`Scene::events`](crate::Scene::events) reports when playback passes it.
    pub fn add_event(&mut self, time: f32, name: &str) -> &mut Self {
        self.events.push(ClipEvent { time, name: name.into() });
        if time.is_finite() {
            self.duration = self.duration.max(time);
        }
        self
    }

    /// Keeps only what the tracks and events so far have within a range of seconds, and moves that to start at 0.
    pub fn trim(&mut self, range: Range<f32>) -> Result<&mut Self> {
        let length = range.end - range.start;
        ensure!(range.start >= 0.0 && (0.0..=f32::MAX).contains(&length), "{range:?} is no range of seconds");
        for (index, track) in self.tracks.iter().enumerate() {
            track.validate().at(format_args!("track {index}"))?;
        }

        for track in &mut self.tracks {
            *track = track.trimmed(&range);
        }
        self.events.retain(|event| (range.start..=range.end).contains(&event.time));
        for event in &mut self.events {
            event.time -= range.start;
        }
        self.duration = length;
        Ok(self)
    }

    /// Makes an [additive layer](crate::AnimationLayer::set_additive) add the clip's difference from this pose,
    /// instead of that from its first frame.
    pub fn set_additive_reference(&mut self, pose: &Pose) -> &mut Self {
        self.additive_reference = Some(pose.clone());
        self
    }

    /// A builder that bakes into `clip` again.
    pub(crate) fn from_clip(clip: &Clip, skeleton: &Skeleton) -> Self {
        let mut builder = Self { duration: clip.duration, events: clip.events.clone(), ..Self::default() };
        for constant in &clip.constants {
            builder.add_track(constant.target, Interpolation::Step, &[0.0], std::iter::once(constant.value));
        }
        for curves in &clip.curves {
            builder.tracks.extend(curves.tracks.iter().map(|track| curves.unbaked(track)));
        }
        if let Some(reference) = &clip.reference {
            reference.sample(0.0, builder.additive_reference.insert(skeleton.rest.clone()));
        }
        builder
    }

    fn add_track(
        &mut self,
        target: Target,
        interpolation: Interpolation,
        times: &[f32],
        values: impl Iterator<Item = Vec4>,
    ) -> &mut Self {
        self.tracks.push(Track { target, interpolation, times: times.to_vec(), values: values.collect() });
        self
    }

    /// An upper bound on the memory of the baked keys, with those that baking adds within wide turns.
    pub(crate) fn baked_bytes(&self) -> usize {
        // Tracks with equal times are baked together, so each gets the keys that any of them needs.
        let mut added_keys = HashMap::<&[u32], usize>::default();
        for track in &self.tracks {
            let shared = added_keys.entry(time_bits(track)).or_default();
            let most = Track::MOST_STEPS * track.times.len();
            if track.interpolation == Interpolation::Linear && *shared < most {
                let needed: usize =
                    (1..track.values.len()).map(|key| track.steps_needed(key - 1, key) - 1).sum();
                *shared = (*shared + needed).min(most);
            }
        }

        let row_floats =
            |track: &Track| (track.values.len() + added_keys[time_bits(track)]) * track.target.width();
        // A timeline has two numbers for each key.
        let timeline_floats: usize = added_keys.iter().map(|(times, added)| 2 * (times.len() + added)).sum();
        (self.tracks.iter().map(row_floats).sum::<usize>() + timeline_floats) * size_of::<f32>()
    }

    pub(crate) fn bake(self, skeleton: &Skeleton) -> Result<Clip> {
        let mut duration = self.duration;
        let mut constants = Vec::new();
        let mut animated = HashSet::default();
        let mut groups: Vec<Vec<Track>> = Vec::new();
        let mut group_by_timing = HashMap::default();

        // Backwards, so that the last track for a property is the one that counts.
        for (index, mut track) in self.tracks.into_iter().enumerate().rev() {
            validate(&track, skeleton).at(format_args!("track {index}"))?;
            duration = duration.max(track.times[track.times.len() - 1]);

            let is_first_for_target = animated.insert(track.target);
            if !is_first_for_target {
                continue;
            }
            track.align_rotations();
            if let Some(value) = track.constant() {
                constants.push(ConstantTrack { target: track.target, value });
                continue;
            }

            let timing = (track.interpolation, time_bits(&track).to_vec());
            let group = *group_by_timing.entry(timing).or_insert(groups.len());
            if group == groups.len() {
                groups.push(Vec::new());
            }
            groups[group].push(track);
        }

        let curves = groups.iter().map(|tracks| Curves::new(tracks)).collect();
        let mut clip = Clip::new(duration, curves, constants);
        for event in self.events {
            clip.add_event(event.time, event.name)?;
        }
        if let Some(pose) = &self.additive_reference {
            clip.reference =
                Some(Arc::new(bake_reference(&clip, pose, skeleton).at("the additive reference")?));
        }
        Ok(clip)
    }
}

/// A still clip that has the values of `pose` for all that `clip` animates.
fn bake_reference(clip: &Clip, pose: &Pose, skeleton: &Skeleton) -> Result<Clip> {
    let fits =
        pose.joints.len() == skeleton.joints.len() && pose.morph_weights.len() == skeleton.morphs.len();
    ensure!(fits, "it has other joints or blend shapes than the model");

    let mut still = ClipBuilder::new();
    for target in clip.targets() {
        still.add_track(target, Interpolation::Step, &[0.0], std::iter::once(target.read(pose)));
    }
    still.bake(skeleton)
}

/// A track's key times in a form that can be hashed.
fn time_bits(track: &Track) -> &[u32] {
    bytemuck::cast_slice(&track.times)
}

fn validate(track: &Track, skeleton: &Skeleton) -> Result<()> {
    if let Some(joint) = track.target.joint() {
        skeleton.joints.find(joint)?;
    }
    if let Target::Morph(morph) = track.target {
        skeleton.morphs.find(morph)?;
    }
    track.validate()
}
