//! A baked animation, and sampling it at one time.

use super::curves::Curves;
use super::packing::CurveTrack;
use super::skeleton::{Pose, Skeleton, Target};
use super::tolerances::tolerances;
use super::track::{Interpolation, Track};
use super::transform::Transform;
use crate::error::{Result, ensure};
use crate::handle::{ChannelId, JointId};
use foldhash::{HashMap, HashSet};
use glam::{Affine3A, Vec3, Vec4};
use std::sync::Arc;

/// [`Clip::key_times`] cuts a gap into no more steps than this.
const MOST_STEPS: f32 = 32.0;

/// Keys that are closer than this many seconds count as one.
const SHORTEST_GAP: f32 = 5e-4;

/// With fewer tracks at rest than one for this many joints, listing them takes less memory than marking them.
const JOINTS_PER_RESTING_TRACK: usize = 8;

/// A baked animation.
#[derive(Clone, Debug)]
pub(crate) struct Clip {
    /// From 0 to the last key, in seconds.
    pub duration: f32,
    pub curves: Box<[Curves]>,
    /// Sorted by [`owner`].
    constants: Box<[StoredConstant]>,
    resting: Resting,
    pub events: Vec<ClipEvent>,
    /// Constant tracks that an additive layer measures this clip's against, in place of their first frame.
    pub reference: Option<Arc<Clip>>,
    /// The seconds of its first step and its number of cycles, if the host has given them.
    pub given_gait: Option<(f32, u8)>,
    /// Sorted by owner, so that one joint can be sampled alone.
    index: Box<[Place]>,
}

/// Where a moving track is among the curves.
#[derive(Clone, Copy, Debug)]
struct Place {
    owner: u32,
    group: u32,
    track: u32,
}

/// A track that never changes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ConstantTrack {
    pub target: Target,
    pub value: Vec4,
}

/// Aligned as a vector, it would be a third larger.
#[derive(Clone, Copy, Debug)]
struct StoredConstant(Target, [f32; 4]);

impl StoredConstant {
    #[inline]
    fn track(&self) -> ConstantTrack {
        ConstantTrack { target: self.0, value: self.1.into() }
    }
}

impl ConstantTrack {
    /// Whether it is the rest pose's value, but for an exporter's rounding.
    pub fn is_at_rest(&self, rest: &Pose) -> bool {
        let at_rest = self.target.read(rest);
        let tolerance = self.target.rounding(at_rest);
        let is_rotation = matches!(self.target, Target::Rotation(_));
        at_rest.abs_diff_eq(self.value, tolerance)
            || (is_rotation && (-at_rest).abs_diff_eq(self.value, tolerance))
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

/// The tracks that only repeat the rest pose that a clip was baked for. Exporters write more of those than of all others.
#[derive(Clone, Debug, Default)]
struct Resting {
    joints: Arc<[Transform]>,
    /// For each joint, a bit for each of its [`joint_targets`]. It may end early.
    bits: Vec<u8>,
}

impl Resting {
    fn of_joint(&self, joint: JointId) -> impl Iterator<Item = ConstantTrack> {
        let bits = self.bits.get(joint.index()).copied().unwrap_or(0);
        (0..3).filter(move |kind| bits & 1 << kind != 0).map(move |kind| {
            let rest = &self.joints[joint.index()];
            let values = [rest.translation.extend(0.0), rest.rotation.into(), rest.scale.extend(0.0)];
            ConstantTrack { target: joint_targets(joint)[kind], value: values[kind] }
        })
    }

    #[inline]
    fn write(&self, joint: JointId, local: &mut Transform) {
        let (Some(&bits), Some(rest)) = (self.bits.get(joint.index()), self.joints.get(joint.index())) else {
            return;
        };
        if bits & 1 != 0 {
            local.translation = rest.translation;
        }
        if bits & 2 != 0 {
            local.rotation = rest.rotation;
        }
        if bits & 4 != 0 {
            local.scale = rest.scale;
        }
    }

    fn iter(&self) -> impl Iterator<Item = ConstantTrack> {
        (0..self.bits.len() as u32).flat_map(|joint| self.of_joint(JointId(joint)))
    }

    fn insert(&mut self, target: Target) {
        let Some(joint) = target.joint() else { return };
        self.bits.resize(self.joints.len(), 0);
        for (kind, own) in joint_targets(joint).into_iter().enumerate() {
            self.bits[joint.index()] |= u8::from(own == target) << kind;
        }
    }
}

fn joint_targets(joint: JointId) -> [Target; 3] {
    [Target::Translation(joint), Target::Rotation(joint), Target::Scale(joint)]
}

/// A number for the joint or channel that a target belongs to. Joints sort first.
#[inline]
fn owner(target: Target) -> u32 {
    match target {
        Target::Translation(joint) | Target::Rotation(joint) | Target::Scale(joint) => joint.0,
        Target::Channel(channel) => 1 << 31 | channel.0,
    }
}

impl Clip {
    fn new(duration: f32, curves: Vec<Curves>, mut constants: Vec<ConstantTrack>, resting: Resting) -> Self {
        let places = (0..).zip(&curves).flat_map(|(group, curves)| {
            (0..).zip(&curves.tracks).map(move |(track, own)| Place {
                owner: owner(own.target),
                group,
                track,
            })
        });
        let mut index: Box<[Place]> = places.collect();
        index.sort_by_key(|place| place.owner);
        constants.sort_by_key(|constant| owner(constant.target));
        let curves = curves.into();
        let constants =
            constants.iter().map(|constant| StoredConstant(constant.target, constant.value.into())).collect();
        Self {
            duration,
            curves,
            constants,
            resting,
            events: Vec::new(),
            reference: None,
            given_gait: None,
            index,
        }
    }

    /// Bakes valid tracks, each with a target of its own.
    pub fn baked(duration: f32, mut tracks: Vec<Track<ChannelId>>, skeleton: &Skeleton) -> Self {
        let mut constants = Vec::new();
        let mut groups: Vec<Vec<(Track<ChannelId>, f32)>> = Vec::new();
        let mut group_by_timing = HashMap::default();
        tracks.sort_by_key(|track| owner(track.target));
        for track in &mut tracks {
            track.align_rotations();
        }
        for (tolerance, track) in tolerances(skeleton, &tracks).into_iter().zip(tracks) {
            if let Some(value) = track.still_value(track.target.read(&skeleton.rest), tolerance.still) {
                constants.push(ConstantTrack { target: track.target, value });
                continue;
            }
            let timing = (track.interpolation, bytemuck::cast_slice::<f32, u32>(&track.times).to_vec());
            let group = *group_by_timing.entry(timing).or_insert(groups.len());
            if group == groups.len() {
                groups.push(Vec::new());
            }
            groups[group].push((track, tolerance.packed));
        }

        let mut resting = Resting::default();
        let rests = |constant: &ConstantTrack| {
            constant.target.joint().is_some() && constant.target.read(&skeleton.rest) == constant.value
        };
        if constants.iter().filter(|constant| rests(constant)).count()
            > skeleton.joints.len() / JOINTS_PER_RESTING_TRACK
        {
            resting.joints = skeleton.shared_rest();
            for constant in constants.extract_if(.., |constant| rests(constant)) {
                resting.insert(constant.target);
            }
        }
        Self::new(duration, groups.iter().map(|tracks| Curves::new(tracks)).collect(), constants, resting)
    }

    /// The tracks that never change.
    pub fn constants(&self) -> impl Iterator<Item = ConstantTrack> {
        self.constants.iter().map(StoredConstant::track).chain(self.resting.iter())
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
        for target in joint_targets(joint).into_iter().filter(|&target| self.has_track(target)) {
            target.write_to_joint(target.read(rest), &mut beneath);
        }
        beneath
    }

    /// The targets that it gives other values than those of `rest`.
    pub fn targets_off_rest(&self, rest: &Pose) -> impl Iterator<Item = Target> {
        let constants = self.constants().filter(|constant| !constant.is_at_rest(rest));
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
        let added = Self::baked(self.duration, tracks, skeleton);
        let constants = kept.constants.iter().map(StoredConstant::track).chain(added.constants()).collect();
        let curves = kept.curves.into_iter().chain(added.curves).collect();
        let joined = Self::new(self.duration, curves, constants, kept.resting);
        let mut clip = Self { events: kept.events, given_gait: kept.given_gait, ..joined };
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
            Resting::default(),
        )
    }

    pub fn targets(&self) -> impl Iterator<Item = Target> {
        self.constants().map(|constant| constant.target).chain(self.moving().map(|(_, track)| track.target))
    }

    pub fn has_track(&self, target: Target) -> bool {
        self.constants_beside(target).any(|constant| constant.target == target)
            || self.moving_beside(target).any(|(_, track)| track.target == target)
    }

    /// Overwrites the properties of `pose` that the clip animates.
    pub fn sample(&self, time: f32, pose: &mut Pose) {
        for constant in self.constants() {
            constant.target.write(constant.value, pose);
        }
        for curves in &self.curves {
            let taps = curves.taps(time);
            for track in &curves.tracks {
                track.target.write(curves.value(&taps, track), pose);
            }
        }
    }

    /// One joint's `local` transform, with the properties that the clip animates replaced.
    pub fn sample_joint(&self, joint: JointId, mut local: Transform, time: f32) -> Transform {
        self.resting.write(joint, &mut local);
        for constant in self.listed_beside(Target::Rotation(joint)) {
            constant.target.write_to_joint(constant.value, &mut local);
        }
        for (curves, track) in self.moving_beside(Target::Rotation(joint)) {
            track.target.write_to_joint(curves.value(&curves.taps(time), track), &mut local);
        }
        local
    }

    /// A channel's value, if the clip animates it.
    pub fn sample_channel(&self, channel: ChannelId, time: f32) -> Option<f32> {
        match self.moving_beside(Target::Channel(channel)).next() {
            Some((curves, track)) => Some(curves.value(&curves.taps(time), track).x),
            None => Some({ self.listed_beside(Target::Channel(channel)).next()?.value }.x),
        }
    }

    /// Those of the joint or channel that `target` belongs to.
    fn constants_beside(&self, target: Target) -> impl Iterator<Item = ConstantTrack> {
        self.listed_beside(target).chain(self.resting.of_joint(target.joint().unwrap_or(JointId(u32::MAX))))
    }

    /// The same without those that rest.
    #[inline]
    fn listed_beside(&self, target: Target) -> impl Iterator<Item = ConstantTrack> {
        let wanted = owner(target);
        let first = self.constants.partition_point(|constant| owner(constant.0) < wanted);
        self.constants[first..]
            .iter()
            .map(StoredConstant::track)
            .take_while(move |constant| owner(constant.target) == wanted)
    }

    #[inline]
    fn moving_beside(&self, target: Target) -> impl Iterator<Item = (&Curves, &CurveTrack)> {
        let wanted = owner(target);
        let first = self.index.partition_point(|place| place.owner < wanted);
        self.index[first..]
            .iter()
            .take_while(move |place| place.owner == wanted)
            .map(|&place| self.track_at(place))
    }

    fn moving(&self) -> impl Iterator<Item = (&Curves, &CurveTrack)> {
        self.index.iter().map(|&place| self.track_at(place))
    }

    #[inline]
    fn track_at(&self, Place { group, track, .. }: Place) -> (&Curves, &CurveTrack) {
        let curves = &self.curves[group as usize];
        (curves, &curves.tracks[track as usize])
    }

    /// The range of every track that moves, scales or sets a channel. Rotations are left out.
    pub fn ranges(&self) -> impl Iterator<Item = TrackRange> {
        let counts = |target: Target| !matches!(target, Target::Rotation(_));
        let still = self.constants().filter(move |constant| counts(constant.target));
        let moving = self.moving().filter(move |(_, track)| counts(track.target));
        let ranges = still
            .map(|constant| (constant.target, [constant.value; 2]))
            .chain(moving.map(|(curves, track)| (track.target, curves.range(track))));
        ranges.map(|(target, [lowest, highest])| TrackRange { target, lowest, highest })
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
        self.has_track(Target::Channel(channel))
    }

    /// The same clip with each track on all the targets that `rename` gives for its own, which may be none.
    pub fn retargeted(&self, rename: &mut dyn FnMut(Target) -> Vec<Target>) -> Self {
        let mut constants = Vec::new();
        let mut resting = Resting { joints: self.resting.joints.clone(), bits: Vec::new() };
        for (index, constant) in self.constants().enumerate() {
            for target in rename(constant.target) {
                if index >= self.constants.len() && target == constant.target {
                    resting.insert(target);
                } else {
                    constants.push(ConstantTrack { target, ..constant });
                }
            }
        }

        let mut all_curves = Vec::new();
        for curves in &self.curves {
            let mut renamed = curves.clone();
            renamed.tracks = curves
                .tracks
                .iter()
                .flat_map(|track| rename(track.target).into_iter().map(|target| track.with_target(target)))
                .collect();
            if !renamed.tracks.is_empty() {
                all_curves.push(renamed);
            }
        }
        let reference = self.reference.as_ref().map(|reference| Arc::new(reference.retargeted(rename)));
        Self {
            events: self.events.clone(),
            reference,
            given_gait: self.given_gait,
            ..Self::new(self.duration, all_curves, constants, resting)
        }
    }
}
