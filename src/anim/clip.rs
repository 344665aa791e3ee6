//! A baked animation, and sampling it at one time.

use super::curves::{CurveTrack, Curves};
use super::skeleton::{Pose, Skeleton, Target};
use super::track::{Interpolation, Track};
use super::transform::Transform;
use crate::error::{Result, ensure};
use crate::handle::{ChannelId, JointId};
use foldhash::HashSet;
use glam::{Affine3A, Vec3, Vec4};
use std::sync::Arc;

/// [`Clip::key_times`] cuts a gap into no more steps than this.
const MOST_STEPS: f32 = 32.0;

/// Keys that are closer than this many seconds count as one.
const SHORTEST_GAP: f32 = 5e-4;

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
    /// The seconds of its first step and its number of cycles, if the host has given them.
    pub given_gait: Option<(f32, u8)>,
    /// Every track, sorted by [`owner`], so that one joint can be sampled alone.
    index: Vec<IndexedTrack>,
}

/// A track that never changes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ConstantTrack {
    pub target: Target,
    pub value: Vec4,
}

impl ConstantTrack {
    /// Whether it is the rest pose's value, but for an exporter's rounding.
    pub fn is_at_rest(&self, rest: &Pose) -> bool {
        let at_rest = self.target.read(rest);
        let tolerance = self.target.rounding(at_rest);
        let is_rotation = matches!(self.target, Target::Rotation(_));
        self.value.abs_diff_eq(at_rest, tolerance)
            || (is_rotation && self.value.abs_diff_eq(-at_rest, tolerance))
    }
}

/// How a looping clip walks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gait {
    /// The share of a cycle at which the left foot is farthest along the way.
    pub first_step: f32,
    /// How many cycles, of a step with each foot, one lap has.
    pub cycles: u8,
    /// In model space: that of its travel, or else that at which its feet would not slide.
    pub velocity: Vec3,
    pub takes_steps: bool,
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
        Self { duration, curves, constants, events: Vec::new(), reference: None, given_gait: None, index }
    }

    /// The clip whose first frame an additive layer takes for no change. `None` if that is the rest pose, as it is for a clip of one pose.
    pub fn additive_reference(&self) -> Option<&Self> {
        self.reference.as_deref().or((!self.curves.is_empty()).then_some(self))
    }

    /// What an additive layer takes for no change in a joint, of which `beneath` has what the clip does not animate.
    pub fn reference_joint(&self, joint: JointId, rest: &Pose, mut beneath: Transform) -> Transform {
        if let Some(reference) = self.additive_reference() {
            return reference.sample_joint(joint, beneath, 0.0);
        }
        for track in self.tracks_beside(Target::Rotation(joint)) {
            track.target.write_to_joint(track.target.read(rest), &mut beneath);
        }
        beneath
    }

    /// The targets that it gives other values than those of `rest`.
    pub fn targets_off_rest(&self, rest: &Pose) -> impl Iterator<Item = Target> {
        let constants = self.constants.iter().filter(|constant| !constant.is_at_rest(rest));
        let moving = self.curves.iter().flat_map(|curves| &curves.tracks);
        constants.map(|constant| constant.target).chain(moving.map(|track| track.target))
    }

    /// One joint in model space, where the clip alone makes the pose.
    pub fn joint_in_model(&self, skeleton: &Skeleton, joint: JointId, time: f32) -> Affine3A {
        skeleton.in_model(joint, |joint| self.sample_joint(joint, skeleton.rest.joints[joint.index()], time))
    }

    /// The times of all its keys, and enough between them to follow its curves.
    pub fn key_times(&self, longest_gap: f32) -> Vec<f32> {
        let mut keys = vec![0.0, self.duration];
        for curves in &self.curves {
            if curves.interpolation == Interpolation::Step {
                keys.extend(curves.times().iter().map(|time| time - 2.0 * SHORTEST_GAP));
            }
            keys.extend(curves.times());
        }
        keys.retain(|time| (0.0..=self.duration).contains(time));
        keys.sort_by(f32::total_cmp);
        keys.dedup_by(|later, earlier| *later - *earlier < SHORTEST_GAP);

        let mut times = vec![0.0];
        for &[start, end] in keys.array_windows() {
            let steps = ((end - start) / longest_gap).ceil().min(MOST_STEPS);
            times.extend((1..steps as u32).map(|step| start + (end - start) * (step as f32 / steps)));
            times.push(end);
        }
        times.dedup();
        times
    }

    /// This clip without some tracks, and with others in place of its own. Those are linear, and share their times.
    pub fn with_tracks(
        &self,
        skeleton: &Skeleton,
        is_dropped: impl Fn(Target) -> bool,
        tracks: Vec<Track<ChannelId>>,
    ) -> Self {
        let replaced = HashSet::from_iter(tracks.iter().map(|track| track.target));
        let kept = self.retargeted(&mut |target| {
            if is_dropped(target) || replaced.contains(&target) { Vec::new() } else { vec![target] }
        });
        let Self { mut curves, mut constants, events, given_gait, .. } = kept;
        let mut moving = Vec::new();
        for mut track in tracks {
            track.align_rotations();
            match track.constant() {
                Some(value) => constants.push(ConstantTrack { target: track.target, value }),
                None => moving.push(track),
            }
        }
        curves.extend((!moving.is_empty()).then(|| Curves::new(&moving)));

        let mut clip = Self { events, given_gait, ..Self::new(self.duration, curves, constants) };
        // A clip that no longer moves must not pass for one of a single pose.
        let reference = self
            .reference
            .as_deref()
            .or((clip.curves.is_empty() && !self.curves.is_empty()).then_some(&clip));
        if let Some(reference) = reference {
            let mut pose = skeleton.rest.clone();
            reference.sample(0.0, &mut pose);
            clip.reference = Some(Arc::new(clip.still_at(&pose)));
        }
        clip
    }

    /// A still clip that has the values of `pose` for all that this one animates.
    pub fn still_at(&self, pose: &Pose) -> Self {
        Self::new(
            0.0,
            Vec::new(),
            self.targets().map(|target| ConstantTrack { target, value: target.read(pose) }).collect(),
        )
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
        Self {
            events: self.events.clone(),
            reference,
            given_gait: self.given_gait,
            ..Self::new(self.duration, all_curves, constants)
        }
    }
}
