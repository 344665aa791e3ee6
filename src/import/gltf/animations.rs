//! Animations, which become clips. A channel becomes one track, or one for each number that it drives.
//!
//! A channel that is damaged, empty, not finite or in a missing file is left out with a warning. Keys that contradict themselves or
//! lie outside their buffer refuse the file, since they show that its binary data cannot be trusted.

use super::channel_targets::{Column, Property};
use super::document::{Animation, AnimationChannel};
use super::reader::{Reader, StandIn};
use super::schema::enum_value;
use crate::anim::{Channel, ClipBuilder, Interpolation, Target, Track, unit_rotation};
use crate::error::{At, ErrorKind, Result, WarningKind, ensure};
use crate::import::budget::{BYTES_PER_TRACK, BYTES_PER_TRACK_VALUE};
use glam::{EulerRot, Vec3, Vec4};
use gltf::json::animation::{self, Sampler};
use std::fmt::Arguments;

/// A channel whose references all hold.
struct ResolvedChannel {
    /// `None` for anything that rigl does not animate.
    property: Option<Property>,
    columns: Vec<Column>,
    interpolation: Interpolation,
    /// The accessors of the times and of the values.
    input: usize,
    output: usize,
}

/// A clip that is being read.
#[derive(Default)]
struct ClipDraft {
    builder: ClipBuilder,
    /// The memory of its tracks, which comes back once they are baked.
    working_bytes: usize,
    channels_without_target: usize,
}

impl Reader<'_, '_> {
    pub fn add_animations(&mut self) -> Result<()> {
        for (index, animation) in self.document.animations.iter().enumerate() {
            let ClipDraft { builder, working_bytes, .. } = self.read_clip(index, animation)?;

            self.import
                .add_clip(&animation.name, builder, working_bytes)
                .at(format_args!("animations[{index}]"))?;
        }
        Ok(())
    }

    fn read_clip(&mut self, index: usize, animation: &Animation) -> Result<ClipDraft> {
        let mut clip = ClipDraft::default();
        for channel in 0..animation.channels.len() {
            let location = format_args!("animations[{index}].channels[{channel}]");
            match self.resolve_channel(animation, channel) {
                Ok(channel) => match self.add_channel(&channel, location, &mut clip) {
                    Err(error) if error.kind() == ErrorKind::Io => {
                        self.warn_of_channel(location, &error.to_string());
                    }
                    added => added.at(location)?,
                },
                Err(error) => self.warn_of_channel(location, &error.to_string()),
            }
        }

        let ignored = clip.channels_without_target;
        if ignored > 0 {
            let message = format!("animations[{index}]: {ignored} channels drive nothing that rigl animates");
            self.import.builder.warn(WarningKind::Ignored, message);
        }
        Ok(clip)
    }

    fn warn_of_channel(&mut self, location: Arguments, cause: &str) {
        self.import.builder.warn(WarningKind::Ignored, format_args!("{location}: {cause}; it is left out"));
    }

    fn resolve_channel(&self, animation: &Animation, channel: usize) -> Result<ResolvedChannel> {
        let AnimationChannel { sampler, target } = animation.channels.get(channel)?;
        let sampler = animation.samplers.get(*sampler)?;
        let driven = target.driven();
        let property = driven.map(|driven| driven.property);

        let input = sampler.input.value();
        let output = sampler.output.value();
        let value_count = self.accessor_count(output)?;
        ensure!(self.accessor_count(input)? > 0 && value_count > 0, "it has no keys");
        match property {
            Some(Property::Rotation) => self.check_shape(output, value_count, &[4])?,
            Some(Property::Translation | Property::Scale) => self.check_shape(output, value_count, &[3])?,
            Some(Property::Material { count, .. }) => self.check_shape(output, value_count, &[count])?,
            _ => {}
        }

        let mut interpolation = interpolation_of(sampler)?;
        if property == Some(Property::Visibility) {
            ensure!(interpolation != Interpolation::Cubic, "visibility cannot follow a spline");
            interpolation = Interpolation::Step;
        }
        let columns = driven.map_or(Ok(Vec::new()), |driven| self.columns_of(driven))?;
        Ok(ResolvedChannel { property, columns, interpolation, input, output })
    }

    fn add_channel(
        &mut self,
        channel: &ResolvedChannel,
        location: Arguments,
        clip: &mut ClipDraft,
    ) -> Result<()> {
        let times: Vec<f32> = self.read_floats(channel.input).at("input")?;

        // Ignored channels still set the length, so that the clip loops as its author saw it.
        let finite_times = times.iter().copied().filter(|time| time.is_finite());
        clip.builder.duration = finite_times.fold(clip.builder.duration, f32::max);

        let Some(property) = channel.property.filter(|_| !channel.columns.is_empty()) else {
            clip.channels_without_target += 1;
            return Ok(());
        };
        self.reserve_tracks(channel, times.len(), clip)?;
        let interleaved = self.read_values(channel.output, property)?;

        let mut has_lost_any = false;
        for &Column { target, offset, stride } in &channel.columns {
            let count = interleaved.len();
            ensure!(count.is_multiple_of(stride), "{count} weights do not divide among {stride} targets");
            let values = interleaved.iter().copied().skip(offset).step_by(stride).collect();
            let track = Track { target, interpolation: channel.interpolation, times: times.clone(), values };
            if track.is_finite() {
                track.validate()?;
                clip.builder.tracks.extend(self.tracks_meant_by(track));
            } else {
                has_lost_any = true;
            }
        }
        if has_lost_any {
            self.warn_of_channel(location, "a track has a key that is not finite");
        }
        Ok(())
    }

    /// Counts a channel's tracks against the limits. Each gets its own copy of the times, however few values there are.
    fn reserve_tracks(
        &mut self,
        channel: &ResolvedChannel,
        key_count: usize,
        clip: &mut ClipDraft,
    ) -> Result<()> {
        let track_count = channel.columns.len();
        let values_per_track = self.accessor_count(channel.output)? / channel.columns[0].stride;
        let value_count = values_per_track.max(key_count).saturating_mul(track_count);
        clip.working_bytes =
            clip.working_bytes.saturating_add(value_count.saturating_mul(BYTES_PER_TRACK_VALUE));

        let budget = &mut self.import.budget;
        budget.objects.spend(track_count)?;
        budget.bytes.spend_each(track_count, BYTES_PER_TRACK)?;
        budget.bytes.check(clip.working_bytes)
    }

    /// A channel's values, padded to the four floats that a track stores.
    fn read_values(&mut self, accessor: usize, property: Property) -> Result<Vec<Vec4>> {
        Ok(match property {
            Property::Rotation => self.read_floats(accessor)?,
            Property::Translation | Property::Scale => {
                self.read_floats::<Vec3>(accessor)?.iter().map(|value| value.extend(0.0)).collect()
            }
            Property::Weights(_) => {
                self.read_floats::<f32>(accessor)?.iter().map(|&weight| Vec4::X * weight).collect()
            }
            Property::Material { .. } => {
                self.read_elements::<f32>(accessor)?.scalars.iter().map(|&number| Vec4::X * number).collect()
            }
            Property::Visibility => {
                let flags: Vec<f32> = self.read_floats(accessor)?;
                flags.iter().map(|&flag| if flag == 0.0 { Vec4::ZERO } else { Vec4::X }).collect()
            }
        })
    }

    /// The tracks that a valid one stands for, which is itself unless its node is a stand-in.
    pub fn tracks_meant_by(&self, track: Track) -> Vec<Track> {
        match self.stand_ins.get(&track.target) {
            None => vec![track],
            Some(&StandIn::Expression(expression)) => {
                let values = track.values.iter().map(|translation| Vec4::X * translation.x).collect();
                vec![Track { target: Target::Channel(Channel::Expression(expression)), values, ..track }]
            }
            Some(&StandIn::Gaze) => {
                vec![
                    angle_track(&track, Channel::GazeYaw, |angles| angles.0),
                    angle_track(&track, Channel::GazePitch, |angles| angles.1),
                ]
            }
        }
    }
}

fn interpolation_of(sampler: &Sampler) -> Result<Interpolation> {
    Ok(match enum_value(sampler.interpolation, "interpolation")? {
        animation::Interpolation::Step => Interpolation::Step,
        animation::Interpolation::Linear => Interpolation::Linear,
        animation::Interpolation::CubicSpline => Interpolation::Cubic,
    })
}

/// One of the yaw, pitch and roll of a track of rotations. A spline's tangents are dropped.
fn angle_track(track: &Track, channel: Channel, pick: fn((f32, f32, f32)) -> f32) -> Track {
    let keys = track.values.chunks(track.interpolation.values_per_key()).map(|key| key[key.len() / 2]);
    let values =
        keys.map(|rotation| Vec4::X * pick(unit_rotation(rotation).to_euler(EulerRot::YXZ))).collect();
    let interpolation =
        if track.interpolation == Interpolation::Step { Interpolation::Step } else { Interpolation::Linear };
    Track { target: Target::Channel(channel), interpolation, times: track.times.clone(), values }
}
