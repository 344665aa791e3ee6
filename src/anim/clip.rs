//! Animations: authored as tracks, baked once into [`Curves`].

use super::{Curves, Interpolation, Pose, Skeleton, Target, Track};
use crate::error::At;
use crate::{JointId, MorphId, Result};
use foldhash::{HashMap, HashSet};
use glam::{Quat, Vec3, Vec4};

/// The tracks of a clip, for [`ModelBuilder::add_clip`](crate::ModelBuilder::add_clip).
///
/// Times are in seconds and never decrease. Before its first key and after its last, a track holds
/// that key. A later track for the same property replaces an earlier one.
#[derive(Clone, Debug, Default)]
pub struct ClipBuilder {
    pub(crate) tracks: Vec<Track>,
    /// The clip lasts at least this long.
    pub(crate) duration: f32,
}

impl ClipBuilder {
    /// A clip that moves nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Animates a joint's translation.
    pub fn translate(
        &mut self,
        joint: JointId,
        how: Interpolation,
        times: &[f32],
        keys: &[Vec3],
    ) -> &mut Self {
        self.track(Target::Translation(joint), how, times, keys.iter().map(|key| key.extend(0.0)))
    }

    /// Animates a joint's rotation.
    pub fn rotate(&mut self, joint: JointId, how: Interpolation, times: &[f32], keys: &[Quat]) -> &mut Self {
        self.track(Target::Rotation(joint), how, times, keys.iter().map(|&key| key.into()))
    }

    /// Animates a joint's scale.
    pub fn scale(&mut self, joint: JointId, how: Interpolation, times: &[f32], keys: &[Vec3]) -> &mut Self {
        self.track(Target::Scale(joint), how, times, keys.iter().map(|key| key.extend(0.0)))
    }

    /// Animates a blend shape's weight.
    pub fn morph(&mut self, morph: MorphId, how: Interpolation, times: &[f32], keys: &[f32]) -> &mut Self {
        self.track(Target::Morph(morph), how, times, keys.iter().map(|&key| Vec4::X * key))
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
        let mut clip = Clip { duration: self.duration, curves: Vec::new(), constants: Vec::new() };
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
}

impl Clip {
    /// Overwrites the properties of `pose` that the clip animates.
    pub fn sample(&self, time: f32, pose: &mut Pose) {
        self.values(time, |target, value| target.write(value, pose));
    }

    #[inline]
    pub fn values(&self, time: f32, mut visit: impl FnMut(Target, Vec4)) {
        for &(target, value) in &self.constants {
            visit(target, value);
        }
        for curves in &self.curves {
            let taps = curves.taps(time);
            for &(target, column) in &curves.tracks {
                visit(target, curves.value(&taps, column));
            }
        }
    }
}
