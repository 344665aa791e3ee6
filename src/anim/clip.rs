//! Animations: authored as tracks, baked once into [`Curves`].

use super::curves::Curves;
use super::skeleton::{Pose, Skeleton};
use super::track::{Interpolation, Target, Track, unit_rotation};
use super::transform::Transform;
use crate::error::{At, Result, ensure};
use crate::handle::{JointId, MorphId};
use foldhash::{HashMap, HashSet};
use glam::{Quat, Vec3, Vec4};
use std::sync::Arc;

/// The tracks of a clip, for [`ModelBuilder::add_clip`](crate::ModelBuilder::add_clip).
///
/// Times are in seconds and never decrease. Before its first key and after its last, a track holds
/// that key. A later track for the same property replaces an earlier one.
#[derive(Clone, Debug, Default)]
pub struct ClipBuilder {
    pub(crate) tracks: Vec<Track>,
    /// The clip lasts at least this long.
    pub(crate) duration: f32,
    events: Vec<(f32, Arc<str>)>,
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
        self.track(Target::Translation(joint), interpolation, times, keys.iter().map(|key| key.extend(0.0)))
    }

    /// Animates a joint's rotation.
    pub fn add_rotation(
        &mut self,
        joint: JointId,
        interpolation: Interpolation,
        times: &[f32],
        keys: &[Quat],
    ) -> &mut Self {
        self.track(Target::Rotation(joint), interpolation, times, keys.iter().map(|&key| key.into()))
    }

    /// Animates a joint's scale.
    pub fn add_scale(
        &mut self,
        joint: JointId,
        interpolation: Interpolation,
        times: &[f32],
        keys: &[Vec3],
    ) -> &mut Self {
        self.track(Target::Scale(joint), interpolation, times, keys.iter().map(|key| key.extend(0.0)))
    }

    /// Animates a blend shape's weight.
    pub fn add_morph_weight(
        &mut self,
        morph: MorphId,
        interpolation: Interpolation,
        times: &[f32],
        keys: &[f32],
    ) -> &mut Self {
        self.track(Target::Morph(morph), interpolation, times, keys.iter().map(|&key| Vec4::X * key))
    }

    /// Names a moment, which [`Scene::events`](crate::Scene::events) reports when playback passes it.
    pub fn add_event(&mut self, time: f32, name: &str) -> &mut Self {
        self.events.push((time, name.into()));
        self.duration = self.duration.max(if time.is_finite() { time } else { 0.0 });
        self
    }

    fn track(
        &mut self,
        target: Target,
        interpolation: Interpolation,
        times: &[f32],
        values: impl Iterator<Item = Vec4>,
    ) -> &mut Self {
        self.tracks.push(Track { target, interpolation, times: times.to_vec(), values: values.collect() });
        self
    }

    /// At most how much the keys that baking adds between wide turns will take.
    pub(crate) fn added_bytes(&self) -> usize {
        let linear = || self.tracks.iter().filter(|track| track.interpolation == Interpolation::Linear);
        let mut added = HashMap::<&[u32], usize>::default();
        for track in linear() {
            let keys: usize = (1..track.values.len()).map(|key| track.steps_needed(key - 1, key) - 1).sum();
            let shared = added.entry(bytemuck::cast_slice(&track.times)).or_default();
            *shared = (*shared + keys).min(Track::MOST_STEPS * track.times.len());
        }
        linear().map(|track| added[bytemuck::cast_slice(&track.times)] * track.target.width() * 4).sum()
    }

    pub(crate) fn bake(self, skeleton: &Skeleton) -> Result<Clip> {
        let mut clip =
            Clip { duration: self.duration, curves: Vec::new(), constants: Vec::new(), events: Vec::new() };
        let mut animated = HashSet::default();
        let mut group_of = HashMap::default();
        let mut groups: Vec<Vec<Track>> = Vec::new();
        for (index, mut track) in self.tracks.into_iter().enumerate().rev() {
            validate(&track, skeleton).at(format_args!("track {index}"))?;
            clip.duration = clip.duration.max(track.times[track.times.len() - 1]);
            if !animated.insert(track.target) {
                continue;
            }
            track.align_rotations();
            if let Some(value) = track.constant() {
                clip.constants.push((track.target, value));
                continue;
            }
            let times: Vec<u32> = bytemuck::cast_slice(&track.times).to_vec();
            let group = *group_of.entry((track.interpolation, times)).or_insert_with(|| {
                groups.push(Vec::new());
                groups.len() - 1
            });
            groups[group].push(track);
        }
        self.events.into_iter().try_for_each(|(time, name)| clip.add_event(time, name))?;
        clip.curves = groups.iter().map(|tracks| Curves::new(tracks)).collect();
        Ok(clip)
    }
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

/// A baked animation.
#[derive(Clone, Debug)]
pub(crate) struct Clip {
    /// From 0 to the last key, in seconds.
    pub duration: f32,
    pub curves: Vec<Curves>,
    /// Tracks that never change.
    pub constants: Vec<(Target, Vec4)>,
    pub events: Vec<(f32, Arc<str>)>,
}

impl Clip {
    /// Overwrites the properties of `pose` that the clip animates.
    pub fn sample(&self, time: f32, pose: &mut Pose) {
        self.values(time, |_| true, |target, value| target.write(value, pose));
    }

    /// One joint's `local` transform, with the properties that the clip animates replaced.
    pub fn sample_joint(&self, joint: JointId, mut local: Transform, time: f32) -> Transform {
        let replace = |target, value: Vec4| match target {
            Target::Translation(_) => local.translation = value.truncate(),
            Target::Rotation(_) => local.rotation = unit_rotation(value),
            _ => local.scale = value.truncate(),
        };
        self.values(time, |target| target.joint() == Some(joint), replace);
        local
    }

    #[inline]
    fn values(&self, time: f32, wanted: impl Fn(Target) -> bool, mut visit: impl FnMut(Target, Vec4)) {
        self.constants
            .iter()
            .filter(|constant| wanted(constant.0))
            .for_each(|&(target, value)| visit(target, value));
        for curves in &self.curves {
            let taps = curves.taps(time);
            for &(target, column) in curves.tracks.iter().filter(|track| wanted(track.0)) {
                visit(target, curves.value(&taps, column));
            }
        }
    }

    pub fn add_event(&mut self, time: f32, name: Arc<str>) -> Result<()> {
        ensure!(
            (0.0..=self.duration).contains(&time),
            "event {name:?} is at {time} s, outside the clip's {} s",
            self.duration
        );
        self.events.push((time, name));
        Ok(())
    }

    /// The same clip with its targets renamed; those that `rename` has no name for are dropped.
    pub fn retargeted(&self, mut rename: impl FnMut(Target) -> Option<Target>) -> Self {
        let mut clip = self.clone();
        let mut keep = |target: &mut Target| rename(*target).map(|renamed| *target = renamed).is_some();
        clip.constants.retain_mut(|(target, _)| keep(target));
        clip.curves.iter_mut().for_each(|curves| curves.tracks.retain_mut(|(target, _)| keep(target)));
        clip.curves.retain(|curves| !curves.tracks.is_empty());
        clip
    }
}
