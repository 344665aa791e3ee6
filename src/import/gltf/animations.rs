//! Animations.

use super::document::ABSENT;
use super::nodes::Node;
use super::{Reader, item, known};
use crate::anim::{Target, Track};
use crate::error::{At, ensure};
use crate::{ClipBuilder, Interpolation, Result, WarningKind};
use glam::{Vec3, Vec4};
use gltf::json::animation::{self, Animation, Channel, Property};
use gltf::json::validation::Checked::Valid;

impl Reader<'_, '_> {
    pub(super) fn animations(&mut self, nodes: &[Node]) -> Result<()> {
        for (index, animation) in self.document.root.animations.iter().enumerate() {
            let (mut clip, mut ignored) = (ClipBuilder::new(), 0);
            for (number, channel) in animation.channels.iter().enumerate() {
                let used = self.channel(animation, channel, nodes, &mut clip);
                ignored += usize::from(!used.at(format_args!("animations[{index}].channels[{number}]"))?);
            }
            if ignored > 0 {
                let message =
                    format!("animations[{index}]: {ignored} channels move neither a node nor a blend shape");
                self.import.builder.warn(WarningKind::Ignored, message);
            }
            self.import.budget.bytes.spend(clip.added_bytes(), 1).at(format_args!("animations[{index}]"))?;
            self.import.builder.add_clip(animation.name.as_deref().unwrap_or(""), clip)?;
        }
        Ok(())
    }

    /// Adds a channel's tracks to `clip`, and returns whether it has any.
    fn channel(
        &mut self,
        animation: &Animation,
        channel: &Channel,
        nodes: &[Node],
        clip: &mut ClipBuilder,
    ) -> Result<bool> {
        let sampler = item(&animation.samplers, channel.sampler.value(), "samplers")?;
        let times: Vec<f32> = self.floats(sampler.input.value()).at("input")?;
        // Ignored channels still set the length, so that the clip loops as its author saw it.
        clip.duration = times.iter().copied().filter(|time| time.is_finite()).fold(clip.duration, f32::max);
        let (Valid(property), node @ 0..ABSENT) = (channel.target.path, channel.target.node.value()) else {
            return Ok(false);
        };
        let node = item(nodes, node, "nodes")?;
        let interpolation = match known(sampler.interpolation, "interpolation")? {
            animation::Interpolation::Step => Interpolation::Step,
            animation::Interpolation::Linear => Interpolation::Linear,
            animation::Interpolation::CubicSpline => Interpolation::Cubic,
        };
        let output = sampler.output.value();
        let widen = |keys: Vec<Vec3>| keys.iter().map(|key| key.extend(0.0)).collect();
        let tracks: Vec<(Target, Vec<Vec4>)> = match property {
            Property::Translation => vec![(Target::Translation(node.animated), widen(self.floats(output)?))],
            Property::Scale => vec![(Target::Scale(node.animated), widen(self.floats(output)?))],
            Property::Rotation => vec![(Target::Rotation(node.animated), self.floats(output)?)],
            Property::MorphTargetWeights if node.morphs.is_empty() => return Ok(false),
            Property::MorphTargetWeights => {
                let (weights, shapes): (Vec<f32>, _) = (self.floats(output)?, node.morphs.len());
                ensure!(
                    weights.len() % shapes == 0,
                    "{} weights do not divide among {shapes} targets",
                    weights.len()
                );
                self.import.budget.bytes.spend(weights.len().max(times.len().saturating_mul(shapes)), 20)?;
                let keys = |shape| {
                    weights.iter().skip(shape).step_by(shapes).map(|&weight| Vec4::X * weight).collect()
                };
                node.morphs
                    .iter()
                    .enumerate()
                    .map(|(shape, &morph)| (Target::Morph(morph), keys(shape)))
                    .collect()
            }
        };
        self.import.budget.objects.spend(tracks.len(), 1)?;
        for (target, values) in tracks {
            let track = Track { target, interpolation, times: times.clone(), values };
            track.validate()?;
            clip.tracks.push(track);
        }
        Ok(true)
    }
}
