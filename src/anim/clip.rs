//! A baked animation, and sampling it at one time.

use super::curves::{CurveTrack, Curves};
use super::skeleton::{Pose, Target};
use super::transform::Transform;
use crate::error::{Result, ensure};
use crate::handle::{ChannelId, JointId};
use glam::Vec4;
use std::sync::Arc;

/// A baked animation.
#[derive(Clone, Debug)]
pub(crate) struct Clip {
    /// From 0 to the last key, in seconds.
    pub duration: f32,
    pub curves: Vec<Curves>,
    pub constants: Vec<ConstantTrack>,
    pub events: Vec<ClipEvent>,
    /// Constant tracks that an additive layer measures this clip's against, in place of their first frame.
    pub reference: Option<Arc<Clip>>,
    /// Every track, sorted by [`owner`], so that one joint can be sampled alone.
    index: Vec<IndexedTrack>,
}

/// A track that never changes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ConstantTrack {
    pub target: Target,
    pub value: Vec4,
}

/// A named moment of a clip.
#[derive(Clone, Debug)]
pub(crate) struct ClipEvent {
    pub time: f32,
    pub name: Arc<str>,
}

/// The values that a track stays within, float by float.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TrackRange {
    pub target: Target,
    pub lowest: Vec4,
    pub highest: Vec4,
}

#[derive(Clone, Copy, Debug)]
struct IndexedTrack {
    target: Target,
    storage: Storage,
}

/// Where in a clip a track's values are.
#[derive(Clone, Copy, Debug)]
enum Storage {
    Constant { index: u32 },
    Curve { curves: u32, column: u32 },
}

/// A number for the joint or channel that a target belongs to. Joints sort first.
#[inline]
fn owner(target: Target) -> u64 {
    match target {
        Target::Translation(joint) | Target::Rotation(joint) | Target::Scale(joint) => joint.index() as u64,
        Target::Channel(channel) => (1 << 32) + channel.index() as u64,
    }
}

impl Clip {
    pub fn new(duration: f32, curves: Vec<Curves>, constants: Vec<ConstantTrack>) -> Self {
        let mut index = Vec::new();
        for (constant, number) in constants.iter().zip(0..) {
            index
                .push(IndexedTrack { target: constant.target, storage: Storage::Constant { index: number } });
        }
        for (curves, number) in curves.iter().zip(0..) {
            for track in &curves.tracks {
                let storage = Storage::Curve { curves: number, column: track.column as u32 };
                index.push(IndexedTrack { target: track.target, storage });
            }
        }
        index.sort_by_key(|track| owner(track.target));
        Self { duration, curves, constants, events: Vec::new(), reference: None, index }
    }

    /// The clip whose first frame an additive layer takes for no change.
    pub fn additive_reference(&self) -> &Self {
        self.reference.as_deref().unwrap_or(self)
    }

    pub fn targets(&self) -> impl Iterator<Item = Target> {
        self.index.iter().map(|track| track.target)
    }

    pub fn has_track(&self, target: Target) -> bool {
        self.tracks_beside(target).any(|track| track.target == target)
    }

    /// Overwrites the properties of `pose` that the clip animates.
    pub fn sample(&self, time: f32, pose: &mut Pose) {
        for constant in &self.constants {
            constant.target.write(constant.value, pose);
        }
        for curves in &self.curves {
            let taps = curves.taps(time);
            for track in &curves.tracks {
                track.target.write(curves.value(&taps, track.column), pose);
            }
        }
    }

    /// One joint's `local` transform, with the properties that the clip animates replaced.
    pub fn sample_joint(&self, joint: JointId, mut local: Transform, time: f32) -> Transform {
        for track in self.tracks_beside(Target::Rotation(joint)) {
            track.target.write_to_joint(self.value(track.storage, time), &mut local);
        }
        local
    }

    /// A channel's value, if the clip animates it.
    pub fn sample_channel(&self, channel: ChannelId, time: f32) -> Option<f32> {
        let track = self.tracks_beside(Target::Channel(channel)).next()?;
        Some(self.value(track.storage, time).x)
    }

    /// The tracks of the joint or channel that `target` belongs to.
    fn tracks_beside(&self, target: Target) -> impl Iterator<Item = &IndexedTrack> {
        let wanted = owner(target);
        let first = self.index.partition_point(|track| owner(track.target) < wanted);
        self.index[first..].iter().take_while(move |track| owner(track.target) == wanted)
    }

    #[inline]
    fn value(&self, storage: Storage, time: f32) -> Vec4 {
        match storage {
            Storage::Constant { index } => self.constants[index as usize].value,
            Storage::Curve { curves, column } => {
                let curves = &self.curves[curves as usize];
                curves.value(&curves.taps(time), column as usize)
            }
        }
    }

    /// The range of every track that moves, scales or sets a channel. Rotations are left out.
    pub fn ranges(&self) -> impl Iterator<Item = TrackRange> {
        let tracks = self.index.iter().filter(|track| !matches!(track.target, Target::Rotation(_)));
        tracks.map(|&IndexedTrack { target, storage }| {
            let [lowest, highest] = match storage {
                Storage::Constant { index } => [self.constants[index as usize].value; 2],
                Storage::Curve { curves, column } => self.curves[curves as usize].range(column as usize),
            };
            TrackRange { target, lowest, highest }
        })
    }

    pub fn add_event(&mut self, time: f32, name: Arc<str>) -> Result<()> {
        let duration = self.duration;
        ensure!(
            (0.0..=duration).contains(&time),
            "event {name:?} is at {time} s, outside the clip's {duration} s"
        );
        self.events.push(ClipEvent { time, name });
        Ok(())
    }

    pub fn animates(&self, channel: ChannelId) -> bool {
        self.tracks_beside(Target::Channel(channel)).next().is_some()
    }

    /// The same clip with each track on all the targets that `rename` gives for its own, which may be none.
    pub fn retargeted(&self, rename: &mut dyn FnMut(Target) -> Vec<Target>) -> Self {
        let mut constants = Vec::new();
        for constant in &self.constants {
            for target in rename(constant.target) {
                constants.push(ConstantTrack { target, ..*constant });
            }
        }

        let mut all_curves = Vec::new();
        for curves in &self.curves {
            let mut renamed = curves.clone();
            renamed.tracks.clear();
            for track in &curves.tracks {
                for target in rename(track.target) {
                    renamed.tracks.push(CurveTrack { target, ..*track });
                }
            }
            if !renamed.tracks.is_empty() {
                all_curves.push(renamed);
            }
        }
        let reference = self.reference.as_ref().map(|reference| Arc::new(reference.retargeted(rename)));
        Self { events: self.events.clone(), reference, ..Self::new(self.duration, all_curves, constants) }
    }
}
