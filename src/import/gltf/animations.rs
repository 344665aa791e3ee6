//! Animations, which become clips. A channel becomes one track, or one for each blend shape.
//!
//! A channel that is damaged, empty, not finite or in a missing file is left out with a warning. Keys that contradict themselves or
//! lie outside their buffer refuse the file, since they show that its binary data cannot be trusted.

use super::reader::Reader;
use super::schema::{deserialize, enum_value, item};
use crate::anim::{ClipBuilder, Interpolation, Target, Track};
use crate::error::{At, ErrorKind, Result, WarningKind, ensure};
use glam::{Vec3, Vec4};
use gltf::json::animation::{self, Property, Sampler};
use gltf::json::validation::Checked;
use serde::Deserialize;
use serde_json::Value;

/// The memory of a track beside its keys.
const BYTES_PER_TRACK: usize = 512;

/// The memory of one value of a track until its clip is baked, with its time and a copy of that.
const BYTES_PER_VALUE: usize = size_of::<Vec4>() + 2 * size_of::<f32>();

/// The schema crate requires a target's `node`, and glTF does not.
#[derive(Deserialize)]
struct Channel {
    sampler: usize,
    target: ChannelTarget,
}

#[derive(Deserialize)]
struct ChannelTarget {
    node: Option<usize>,
    path: Checked<Property>,
}

/// A channel whose references all hold.
struct ResolvedChannel {
    target: ChannelTarget,
    interpolation: Interpolation,
    /// The accessors of the times and of the values.
    input: usize,
    output: usize,
}

/// The values that a channel gives one target.
struct Output {
    target: Target,
    values: Vec<Vec4>,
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
        for (index, animation) in array_items(&self.document.raw["animations"]).iter().enumerate() {
            let ClipDraft { builder, working_bytes, .. } = self.read_clip(index, animation)?;

            let location = format_args!("animations[{index}]");
            self.import.budget.bytes.spend(builder.baked_bytes()).at(location)?;
            self.import.budget.bytes.check(working_bytes).at(location)?;
            self.import.builder.add_clip(animation["name"].as_str().unwrap_or(""), builder).at(location)?;
        }
        Ok(())
    }

    fn read_clip(&mut self, index: usize, animation: &Value) -> Result<ClipDraft> {
        let mut clip = ClipDraft::default();
        for (channel_index, channel) in array_items(&animation["channels"]).iter().enumerate() {
            let location = format!("animations[{index}].channels[{channel_index}]");
            match self.resolve_channel(animation, channel) {
                Ok(channel) => match self.add_channel(&channel, &location, &mut clip) {
                    Err(error) if error.kind() == ErrorKind::Io => {
                        self.warn_of_channel(&location, &error.to_string());
                    }
                    added => added.at(&location)?,
                },
                Err(error) => self.warn_of_channel(&location, &error.to_string()),
            }
        }

        let ignored = clip.channels_without_target;
        if ignored > 0 {
            let message =
                format!("animations[{index}]: {ignored} channels move neither a node nor a blend shape");
            self.import.builder.warn(WarningKind::Ignored, message);
        }
        Ok(clip)
    }

    fn warn_of_channel(&mut self, location: &str, cause: &str) {
        self.import.builder.warn(WarningKind::Ignored, format_args!("{location}: {cause}; it is left out"));
    }

    fn resolve_channel(&self, animation: &Value, channel: &Value) -> Result<ResolvedChannel> {
        let Channel { sampler, target } = deserialize(channel)?;
        let sampler: Sampler = deserialize(item(array_items(&animation["samplers"]), sampler, "samplers")?)?;
        if let Some(node) = target.node {
            item(&self.nodes, node, "nodes")?;
        }

        let input = sampler.input.value();
        let output = sampler.output.value();
        let value_count = self.accessor_count(output)?;
        ensure!(self.accessor_count(input)? > 0 && value_count > 0, "it has no keys");
        match target.path {
            Checked::Valid(Property::Rotation) => self.check_shape(output, value_count, &[4])?,
            Checked::Valid(Property::Translation | Property::Scale) => {
                self.check_shape(output, value_count, &[3])?;
            }
            _ => {}
        }
        Ok(ResolvedChannel { target, interpolation: interpolation_of(&sampler)?, input, output })
    }

    fn add_channel(&mut self, channel: &ResolvedChannel, location: &str, clip: &mut ClipDraft) -> Result<()> {
        let times: Vec<f32> = self.read_floats(channel.input).at("input")?;

        // Ignored channels still set the length, so that the clip loops as its author saw it.
        let finite_times = times.iter().copied().filter(|time| time.is_finite());
        clip.builder.duration = finite_times.fold(clip.builder.duration, f32::max);

        let mut outputs = Vec::new();
        if let ChannelTarget { node: Some(node), path: Checked::Valid(property) } = channel.target {
            self.reserve_tracks(channel.output, node, property, times.len(), clip)?;
            outputs = self.read_outputs(channel.output, node, property)?;
        }
        if outputs.is_empty() {
            clip.channels_without_target += 1;
        }

        let mut has_lost_any = false;
        for Output { target, values } in outputs {
            let track = Track { target, interpolation: channel.interpolation, times: times.clone(), values };
            if track.is_finite() {
                track.validate()?;
                clip.builder.tracks.push(track);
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
        output: usize,
        node: usize,
        property: Property,
        key_count: usize,
        clip: &mut ClipDraft,
    ) -> Result<()> {
        let is_morph = property == Property::MorphTargetWeights;
        let track_count = if is_morph { self.nodes[node].morphs.len() } else { 1 };
        let value_count = self.accessor_count(output)?.max(key_count.saturating_mul(track_count));
        clip.working_bytes = clip.working_bytes.saturating_add(value_count.saturating_mul(BYTES_PER_VALUE));

        let budget = &mut self.import.budget;
        budget.objects.spend(track_count)?;
        budget.bytes.spend_each(track_count, BYTES_PER_TRACK)?;
        budget.bytes.check(clip.working_bytes)
    }

    fn read_outputs(&mut self, accessor: usize, node: usize, property: Property) -> Result<Vec<Output>> {
        let joint = self.nodes[node].animated_joint;
        let output = match property {
            Property::Translation => {
                Output { target: Target::Translation(joint), values: self.read_padded_vec3s(accessor)? }
            }
            Property::Rotation => {
                Output { target: Target::Rotation(joint), values: self.read_floats(accessor)? }
            }
            Property::Scale => {
                Output { target: Target::Scale(joint), values: self.read_padded_vec3s(accessor)? }
            }
            Property::MorphTargetWeights => return self.read_morph_outputs(accessor, node),
        };
        Ok(vec![output])
    }

    /// Three-component values, padded to the four that a track stores.
    fn read_padded_vec3s(&mut self, accessor: usize) -> Result<Vec<Vec4>> {
        let values: Vec<Vec3> = self.read_floats(accessor)?;
        Ok(values.iter().map(|value| value.extend(0.0)).collect())
    }

    /// Separates the weights of a node's blend shapes, which the file interleaves.
    fn read_morph_outputs(&mut self, accessor: usize, node: usize) -> Result<Vec<Output>> {
        let morph_count = self.nodes[node].morphs.len();
        if morph_count == 0 {
            return Ok(Vec::new());
        }

        let weights: Vec<f32> = self.read_floats(accessor)?;
        let weight_count = weights.len();
        ensure!(
            weight_count.is_multiple_of(morph_count),
            "{weight_count} weights do not divide among {morph_count} targets"
        );

        let mut outputs = Vec::with_capacity(morph_count);
        for (offset, &morph) in self.nodes[node].morphs.iter().enumerate() {
            let morph_weights = weights.iter().skip(offset).step_by(morph_count);
            let values = morph_weights.map(|&weight| Vec4::X * weight).collect();
            outputs.push(Output { target: Target::Morph(morph), values });
        }
        Ok(outputs)
    }
}

/// The items of an array; none for any other value.
fn array_items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn interpolation_of(sampler: &Sampler) -> Result<Interpolation> {
    Ok(match enum_value(sampler.interpolation, "interpolation")? {
        animation::Interpolation::Step => Interpolation::Step,
        animation::Interpolation::Linear => Interpolation::Linear,
        animation::Interpolation::CubicSpline => Interpolation::Cubic,
    })
}
