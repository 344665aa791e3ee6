//! Animations, which become clips. A channel becomes one track, or one for each blend shape.

use super::document::ABSENT_INDEX;
use super::reader::Reader;
use super::schema::{enum_value, item};
use crate::anim::{ClipBuilder, Interpolation, Target, Track};
use crate::error::{At, Result, WarningKind, ensure};
use glam::{Vec3, Vec4};
use gltf::json::animation::{self, Animation, Channel, Property, Sampler};
use gltf::json::validation::Checked;

/// The memory of one key of a track: its time and its value.
const BYTES_PER_KEY: usize = size_of::<f32>() + size_of::<Vec4>();

/// The values that a channel gives one target.
struct Output {
    target: Target,
    values: Vec<Vec4>,
}

impl Reader<'_, '_> {
    pub fn add_animations(&mut self) -> Result<()> {
        for (index, animation) in self.document.root.animations.iter().enumerate() {
            let clip = self.read_clip(index, animation)?;
            self.import.budget.bytes.spend(clip.added_bytes()).at(format_args!("animations[{index}]"))?;

            let name = animation.name.as_deref().unwrap_or("");
            self.import.builder.add_clip(name, clip)?;
        }
        Ok(())
    }

    fn read_clip(&mut self, index: usize, animation: &Animation) -> Result<ClipBuilder> {
        let mut clip = ClipBuilder::new();
        let mut ignored = 0;
        for (channel_index, channel) in animation.channels.iter().enumerate() {
            let location = format_args!("animations[{index}].channels[{channel_index}]");
            let track_count = self.add_channel(animation, channel, &mut clip).at(location)?;
            if track_count == 0 {
                ignored += 1;
            }
        }

        if ignored > 0 {
            let message =
                format!("animations[{index}]: {ignored} channels move neither a node nor a blend shape");
            self.import.builder.warn(WarningKind::Ignored, message);
        }
        Ok(clip)
    }

    /// Adds a channel's tracks to `clip`, and returns how many there are.
    fn add_channel(
        &mut self,
        animation: &Animation,
        channel: &Channel,
        clip: &mut ClipBuilder,
    ) -> Result<usize> {
        let sampler = item(&animation.samplers, channel.sampler.value(), "samplers")?;
        let times: Vec<f32> = self.read_floats(sampler.input.value()).at("input")?;

        // Ignored channels still set the length, so that the clip loops as its author saw it.
        let finite_times = times.iter().copied().filter(|time| time.is_finite());
        clip.duration = finite_times.fold(clip.duration, f32::max);

        let Checked::Valid(property) = channel.target.path else { return Ok(0) };
        let node = channel.target.node.value();
        if node == ABSENT_INDEX {
            return Ok(0);
        }
        item(&self.nodes, node, "nodes")?;

        let interpolation = interpolation_of(sampler)?;
        let outputs = self.read_outputs(sampler.output.value(), node, property, times.len())?;
        let track_count = outputs.len();
        self.import.budget.objects.spend(track_count)?;

        for Output { target, values } in outputs {
            let track = Track { target, interpolation, times: times.clone(), values };
            track.validate()?;
            clip.tracks.push(track);
        }
        Ok(track_count)
    }

    fn read_outputs(
        &mut self,
        accessor: usize,
        node: usize,
        property: Property,
        key_count: usize,
    ) -> Result<Vec<Output>> {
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
            Property::MorphTargetWeights => return self.read_morph_outputs(accessor, node, key_count),
        };
        Ok(vec![output])
    }

    /// Three-component values, padded to the four that a track stores.
    fn read_padded_vec3s(&mut self, accessor: usize) -> Result<Vec<Vec4>> {
        let values: Vec<Vec3> = self.read_floats(accessor)?;
        Ok(values.iter().map(|value| value.extend(0.0)).collect())
    }

    /// Separates the weights of a node's blend shapes, which the file interleaves.
    fn read_morph_outputs(&mut self, accessor: usize, node: usize, key_count: usize) -> Result<Vec<Output>> {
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

        // Every track gets its own copy of the times, however few weights there are.
        let total_keys = weight_count.max(key_count.saturating_mul(morph_count));
        self.import.budget.bytes.spend_each(total_keys, BYTES_PER_KEY)?;

        let mut outputs = Vec::with_capacity(morph_count);
        for (offset, &morph) in self.nodes[node].morphs.iter().enumerate() {
            let morph_weights = weights.iter().skip(offset).step_by(morph_count);
            let values = morph_weights.map(|&weight| Vec4::X * weight).collect();
            outputs.push(Output { target: Target::Morph(morph), values });
        }
        Ok(outputs)
    }
}

fn interpolation_of(sampler: &Sampler) -> Result<Interpolation> {
    Ok(match enum_value(sampler.interpolation, "interpolation")? {
        animation::Interpolation::Step => Interpolation::Step,
        animation::Interpolation::Linear => Interpolation::Linear,
        animation::Interpolation::CubicSpline => Interpolation::Cubic,
    })
}
