//! Animations as they are authored: tracks and events, baked once into a [`Clip`].

use super::channel::{Channel, MaterialColor, MaterialProperty};
use super::clip::{Clip, ClipEvent};
use super::skeleton::{Pose, Skeleton, Target};
use super::track::{Interpolation, Track};
use crate::error::{At, Error, ErrorKind, Result, ensure};
use crate::handle::{ChannelId, ExpressionId, JointId, MaterialId, MorphId};
use foldhash::HashSet;
use glam::{Quat, Vec2, Vec3, Vec4};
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
    given_gait: Option<(f32, u8)>,
    /// The blend shapes that the host has given tracks. The first of a name also drives those that are not among them.
    named_shapes: HashSet<MorphId>,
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

    /// Animates a blend shape's weight. The first shape of a name also drives those of its namesakes that get no such call.
    pub fn add_morph_weight(
        &mut self,
        morph: MorphId,
        interpolation: Interpolation,
        times: &[f32],
        keys: &[f32],
    ) -> &mut Self {
        self.named_shapes.insert(morph);
        self.add_numbers(Channel::Shape(morph), interpolation, times, keys.iter().copied())
    }

    /// Animates an expression's weight.
    pub fn add_expression(
        &mut self,
        expression: ExpressionId,
        interpolation: Interpolation,
        times: &[f32],
        keys: &[f32],
    ) -> &mut Self {
        self.add_numbers(Channel::Expression(expression), interpolation, times, keys.iter().copied())
    }

    /// Animates the [gaze](crate::Model::gaze). Each key has the angle to the left, and then that downwards.
    pub fn add_gaze(&mut self, interpolation: Interpolation, times: &[f32], keys: &[Vec2]) -> &mut Self {
        self.add_numbers(Channel::GazeYaw, interpolation, times, keys.iter().map(|key| key.x));
        self.add_numbers(Channel::GazePitch, interpolation, times, keys.iter().map(|key| key.y))
    }

    /// Shows and hides the parts that hang from a joint or from any below it.
    pub fn add_visibility(&mut self, joint: JointId, times: &[f32], keys: &[bool]) -> &mut Self {
        self.add_numbers(
            Channel::Visible(joint),
            Interpolation::Step,
            times,
            keys.iter().map(|&key| key.into()),
        )
    }

    /// Animates one of a material's linear colours. Only the base colour has an alpha.
    pub fn add_color(
        &mut self,
        material: MaterialId,
        which: MaterialColor,
        interpolation: Interpolation,
        times: &[f32],
        keys: &[Vec4],
    ) -> &mut Self {
        for index in 0..which.width() {
            let channel = Channel::Material(material, which.property(), index as u8);
            self.add_numbers(channel, interpolation, times, keys.iter().map(|key| key[index]));
        }
        self
    }

    /// Animates where all of a material's maps are read: at `offset + scale * uv`. Each key has the offset, and then the scale.
    pub fn add_uv_transform(
        &mut self,
        material: MaterialId,
        interpolation: Interpolation,
        times: &[f32],
        keys: &[[Vec2; 2]],
    ) -> &mut Self {
        let channel = |index: usize| Channel::Material(material, MaterialProperty::UvTarget, index as u8);
        for index in 0..4 {
            self.add_numbers(
                channel(index),
                interpolation,
                times,
                keys.iter().map(|key| key[index / 2][index % 2]),
            );
        }
        self.add_numbers(channel(4), Interpolation::Step, &[0.0], std::iter::once(1.0))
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
        self.given_gait = None;
        Ok(self)
    }

    /// Makes an [additive layer](crate::AnimationLayer::set_additive) add the clip's difference from this pose,
    /// instead of that from its first frame. A clip of one pose counts from the rest pose.
    pub fn set_additive_reference(&mut self, pose: &Pose) -> &mut Self {
        self.additive_reference = Some(pose.clone());
        self
    }

    /// A builder that bakes into `clip` again.
    pub(crate) fn from_clip(clip: &Clip, skeleton: &Skeleton) -> Self {
        let mut builder = Self {
            duration: clip.duration,
            events: clip.events.clone(),
            given_gait: clip.given_gait,
            ..Self::default()
        };
        for constant in clip.constants() {
            builder.add_track(
                skeleton.keyed(constant.target),
                Interpolation::Step,
                &[0.0],
                std::iter::once(constant.value),
            );
        }
        for curves in &clip.curves {
            builder.tracks.extend(
                curves
                    .tracks
                    .iter()
                    .map(|track| curves.unbaked(track).with_target(skeleton.keyed(track.target))),
            );
        }
        if let Some(reference) = &clip.reference {
            let pose = builder.additive_reference.insert(skeleton.rest.clone());
            reference.sample(0.0, pose);
            skeleton.channels.list_shapes(&pose.channels, &mut pose.morph_weights);
        }
        builder
    }

    fn add_track(
        &mut self,
        target: Target<Channel>,
        interpolation: Interpolation,
        times: &[f32],
        values: impl Iterator<Item = Vec4>,
    ) -> &mut Self {
        self.tracks.push(Track { target, interpolation, times: times.to_vec(), values: values.collect() });
        self
    }

    pub(crate) fn add_numbers(
        &mut self,
        channel: Channel,
        interpolation: Interpolation,
        times: &[f32],
        keys: impl Iterator<Item = f32>,
    ) -> &mut Self {
        self.add_track(Target::Channel(channel), interpolation, times, keys.map(|key| Vec4::X * key))
    }

    /// An upper bound on the memory of the baked keys. A timeline has two numbers for each.
    pub(crate) fn baked_bytes(&self) -> usize {
        let floats = |track: &Track| track.values.len() * track.target.width() + 2 * track.times.len();
        self.tracks.iter().map(floats).sum::<usize>() * size_of::<f32>()
    }

    pub(crate) fn bake(self, skeleton: &Skeleton) -> Result<Clip> {
        let mut tracks = resolve(self.tracks, &self.named_shapes, skeleton)?;
        let duration =
            tracks.iter().map(|track| track.times[track.times.len() - 1]).fold(self.duration, f32::max);

        // The last track for a property is the one that counts.
        let mut animated = HashSet::default();
        tracks.reverse();
        tracks.retain(|track| animated.insert(track.target));

        let mut clip = Clip::baked(duration, tracks, skeleton);
        clip.given_gait = self.given_gait;
        for event in self.events {
            clip.add_event(event.time, event.name)?;
        }
        if let Some(pose) = self.additive_reference {
            clip.reference =
                Some(Arc::new(bake_reference(&clip, pose, skeleton).at("the additive reference")?));
        }
        Ok(clip)
    }
}

/// A still clip that has the values of `pose` for all that `clip` animates.
fn bake_reference(clip: &Clip, mut pose: Pose, skeleton: &Skeleton) -> Result<Clip> {
    let fits =
        pose.joints.len() == skeleton.joints.len() && pose.morph_weights.len() == skeleton.morphs.len();
    ensure!(fits, "it has other joints or blend shapes than the model");

    // The clip itself may have brought the model further channels, and the host may have changed the weights.
    pose.channels.extend(skeleton.rest.channels.iter().skip(pose.channels.len()));
    for ((morph, _), &weight) in skeleton.morphs.iter().zip(&pose.morph_weights) {
        pose.channels[skeleton.channels.of_shape(morph).index()] = weight;
    }

    ensure!(clip.targets().all(|target| target.read(&pose).is_finite()), "a value is not finite");
    Ok(clip.still_at(&pose))
}

/// Checks the tracks, finds their channels, and copies those of the `named_shapes` for their namesakes.
fn resolve(
    tracks: Vec<Track>,
    named_shapes: &HashSet<MorphId>,
    skeleton: &Skeleton,
) -> Result<Vec<Track<ChannelId>>> {
    let mut resolved = Vec::with_capacity(tracks.len());
    for (index, track) in tracks.into_iter().enumerate() {
        let target = track
            .validate()
            .and_then(|()| find_target(track.target, skeleton))
            .at(format_args!("track {index}"))?;
        if let Target::Channel(Channel::Shape(morph)) = track.target
            && named_shapes.contains(&morph)
        {
            for &namesake in skeleton.moved_with(&morph).iter().filter(|other| !named_shapes.contains(other))
            {
                resolved
                    .push(track.clone().with_target(Target::Channel(skeleton.channels.of_shape(namesake))));
            }
        }
        resolved.push(track.with_target(target));
    }
    Ok(resolved)
}

fn find_target(target: Target<Channel>, skeleton: &Skeleton) -> Result<Target> {
    Ok(match target {
        Target::Translation(joint) => Target::Translation(skeleton.joints.find(joint)?),
        Target::Rotation(joint) => Target::Rotation(skeleton.joints.find(joint)?),
        Target::Scale(joint) => Target::Scale(skeleton.joints.find(joint)?),
        Target::Channel(Channel::Shape(morph)) => {
            Target::Channel(skeleton.channels.of_shape(skeleton.morphs.find(morph)?))
        }
        Target::Channel(key) => {
            let missing = || Error::new(ErrorKind::NotFound, format_args!("the model has no {key:?}"));
            Target::Channel(skeleton.channels.get(key).ok_or_else(missing)?)
        }
    })
}
