//! Blend channels, which become blend shapes.
//!
//! A channel goes through its in-between shapes on the way to its full one. Each in-between becomes a further blend
//! shape that holds its difference from the straight way, and whose weight follows the channel's.

use super::convert;
use super::reader::{ChannelMorphs, Reader};
use crate::anim::{Flank, InBetween};
use crate::error::Result;
use crate::import::budget::BYTES_PER_MORPH;
use crate::mesh::MorphTarget;
use glam::Vec3;
use std::collections::BTreeMap;
use ufbx::{BlendChannel, BlendShape, Mesh};

/// The memory of one offset, with that of its normal and their copies for split vertices.
const BYTES_PER_OFFSET: usize = 128;

/// A shape, and the channel's weight at which it is reached.
struct Stop<'a> {
    weight: f32,
    shape: &'a BlendShape,
}

impl Reader<'_, '_> {
    pub fn read_morph_targets(&mut self, mesh: &Mesh) -> Result<Vec<MorphTarget>> {
        let mut targets = Vec::new();
        for deformer in &mesh.blend_deformers {
            for channel in &deformer.channels {
                // Maya puts the deformer's name in front.
                let name = &*channel.element.name;
                let short_name =
                    name.strip_prefix(&*deformer.element.name).and_then(|rest| rest.strip_prefix('.'));
                self.add_targets(short_name.unwrap_or(name), channel, mesh.vertices.len(), &mut targets)?;
            }
        }
        targets.retain(|target| !target.vertices.is_empty());
        Ok(targets)
    }

    fn add_targets(
        &mut self,
        name: &str,
        channel: &BlendChannel,
        vertex_count: usize,
        targets: &mut Vec<MorphTarget>,
    ) -> Result<()> {
        self.import.budget.objects.spend(1 + channel.keyframes.len())?;
        let stops = stops_of(channel);
        let Some((full, in_betweens)) = stops.split_last() else { return Ok(()) };
        for stop in &stops {
            self.import.budget.bytes.spend(BYTES_PER_MORPH + name.len())?;
            self.import
                .budget
                .bytes
                .spend_each(stop.shape.num_offsets.max(full.shape.num_offsets), BYTES_PER_OFFSET)?;
        }

        let morphs = self.channel_morphs(name, channel, &stops)?;
        targets.push(MorphTarget::new(morphs.main, offsets(full.shape, full.weight.recip(), vertex_count)));
        for (stop, &morph) in in_betweens.iter().zip(&morphs.in_betweens) {
            let mut differences = BTreeMap::<u32, Vec3>::new();
            let straight = offsets(full.shape, -stop.weight / full.weight, vertex_count);
            for (vertex, offset) in offsets(stop.shape, 1.0, vertex_count).chain(straight) {
                *differences.entry(vertex).or_default() += offset;
            }
            targets.push(MorphTarget::new(morph, differences));
        }
        Ok(())
    }

    /// Adds a channel's blend shapes at its first use. `stops` is not empty.
    fn channel_morphs(
        &mut self,
        name: &str,
        channel: &BlendChannel,
        stops: &[Stop],
    ) -> Result<ChannelMorphs> {
        if let Some(known) = self.channels.get(&channel.element.element_id) {
            return Ok(known.clone());
        }

        let builder = &mut self.import.builder;
        let main = builder.add_morph(name, channel.weight as f32)?;
        // The mesh itself is a stop, at weight 0.
        let mut weights: Vec<f32> = stops.iter().map(|stop| stop.weight).chain([0.0]).collect();
        weights.sort_by(f32::total_cmp);

        let mut in_betweens = Vec::new();
        for &Stop { weight: peak, .. } in &stops[..stops.len() - 1] {
            let place = weights.partition_point(|&weight| weight < peak);
            let above = Flank::between(peak, weights[place + 1], place + 2 == weights.len());
            let below = match place {
                0 => Flank { is_endless: true, ..above },
                _ => Flank::between(peak, weights[place - 1], place == 1),
            };

            let morph = builder.add_morph(&format!("{name} at {:.0}%", 100.0 * peak), 0.0)?;
            builder.add_in_between(InBetween { morph, driver: main, peak, below, above });
            in_betweens.push(morph);
        }

        let morphs = ChannelMorphs { main, in_betweens };
        self.channels.insert(channel.element.element_id, morphs.clone());
        Ok(morphs)
    }
}

/// A channel's shapes by rising weight, each weight once.
fn stops_of(channel: &BlendChannel) -> Vec<Stop<'_>> {
    let stops =
        channel.keyframes.iter().map(|key| Stop { weight: key.target_weight as f32, shape: &key.shape });
    let mut stops: Vec<Stop> = stops.filter(|stop| stop.weight.is_normal()).collect();
    stops.sort_by(|a, b| a.weight.total_cmp(&b.weight));
    stops.dedup_by_key(|stop| stop.weight);
    stops
}

/// A shape's offsets times `scale`, without those that are zero, not finite or for vertices that the mesh lacks.
fn offsets(shape: &BlendShape, scale: f32, vertex_count: usize) -> impl Iterator<Item = (u32, Vec3)> {
    let entries = shape.offset_vertices.iter().zip(&shape.position_offsets).enumerate();
    entries.filter_map(move |(entry, (&vertex, &offset))| {
        let mask = shape.offset_weights.get(entry).map_or(1.0, |&weight| weight as f32);
        let offset = convert::vec3(offset) * mask * scale;
        let is_usable = (vertex as usize) < vertex_count && offset.is_finite() && offset != Vec3::ZERO;
        is_usable.then_some((vertex, offset))
    })
}
