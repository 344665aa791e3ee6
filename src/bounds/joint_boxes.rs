//! The boxes that bound what each bone moves.

use super::aabb::Aabb;
use crate::anim::InBetween;
use crate::handle::ChannelId;
use foldhash::HashMap;
use glam::{Affine3A, Vec3};

const UNMOVED: Aabb = Aabb { min: Vec3::ZERO, max: Vec3::ZERO };

/// A skinned vertex is a convex mix of its bones' images, so the union of the moved boxes holds it.
pub(crate) struct JointBoxes {
    /// The rest vertices that each bone influences. One more box holds those that have no bone.
    pub boxes: Vec<Aabb>,
    /// For each channel, the boxes that it touches.
    pub morph_offsets: Vec<Vec<OffsetRange>>,
}

/// The offsets that one blend shape gives the vertices of one box. They include zero.
#[derive(Clone, Copy)]
pub(crate) struct OffsetRange {
    /// Into [`JointBoxes::boxes`].
    pub index: usize,
    pub offsets: Aabb,
}

/// The weights that a blend shape stays between.
#[derive(Clone, Copy)]
pub(crate) struct WeightRange {
    pub lowest: f32,
    pub highest: f32,
}

impl WeightRange {
    pub fn exactly(weight: f32) -> Self {
        Self { lowest: weight, highest: weight }
    }
}

/// Collects vertices into [`JointBoxes`]. The box after the last bone's takes vertices that have no bone.
pub(crate) struct JointBoxesBuilder {
    boxes: Vec<Aabb>,
    morph_offsets: Vec<HashMap<usize, Aabb>>,
}

impl JointBoxesBuilder {
    pub fn new(bone_count: usize, channel_count: usize) -> Self {
        Self {
            boxes: vec![Aabb::EMPTY; bone_count + 1],
            morph_offsets: vec![HashMap::default(); channel_count],
        }
    }

    /// Adds all that lies within `margin` of `position`.
    pub fn add_position(&mut self, index: usize, position: Vec3, margin: f32) {
        self.boxes[index] = self.boxes[index].union(Aabb { min: position - margin, max: position + margin });
    }

    /// Makes room for the weight that an in-between adds, which no clip shows. Its offsets must all have been added.
    ///
    /// The boxes grow for good by a weight of 1. An endless flank adds no more than its slope times the driver's weight,
    /// so that much joins the driver's offsets.
    pub fn allow_for(&mut self, in_between: &InBetween) {
        self.allow_for_good(in_between.channel);
        for flank in [in_between.below, in_between.above].into_iter().filter(|flank| flank.is_endless) {
            self.allow_for_driver(in_between.driver, in_between.channel, flank.slope);
        }
    }

    /// Grows the boxes by a blend shape at any weight from 0 to 1.
    pub fn allow_for_good(&mut self, channel: ChannelId) {
        for (&index, &offsets) in &self.morph_offsets[channel.index()] {
            self.boxes[index] = sum(self.boxes[index], offsets);
        }
    }

    /// Makes room for `driver` adding up to `factor` times its own weight to that of `channel`.
    pub fn allow_for_driver(&mut self, driver: ChannelId, channel: ChannelId, factor: f32) {
        for (index, offsets) in self.morph_offsets[channel.index()].clone() {
            let scaled = Aabb::from_points([offsets.min * factor, offsets.max * factor]);
            let of_driver = self.morph_offsets[driver.index()].entry(index).or_insert(UNMOVED);
            *of_driver = sum(*of_driver, scaled);
        }
    }

    pub fn add_offset(&mut self, index: usize, channel: ChannelId, offset: Vec3) {
        let offsets = self.morph_offsets[channel.index()].entry(index).or_insert(UNMOVED);
        *offsets = offsets.including(offset);
    }

    pub fn build(self) -> JointBoxes {
        let listed = |by_index: HashMap<usize, Aabb>| {
            by_index.into_iter().map(|(index, offsets)| OffsetRange { index, offsets }).collect()
        };
        JointBoxes { boxes: self.boxes, morph_offsets: self.morph_offsets.into_iter().map(listed).collect() }
    }
}

fn sum(a: Aabb, b: Aabb) -> Aabb {
    Aabb { min: a.min + b.min, max: a.max + b.max }
}

impl JointBoxes {
    /// Replaces `grown` with the boxes, grown to hold every blend shape at any weight in its range.
    pub fn grow(&self, weights: impl Iterator<Item = WeightRange>, grown: &mut Vec<Aabb>) {
        grown.clone_from(&self.boxes);
        for (WeightRange { lowest, highest }, ranges) in weights.zip(&self.morph_offsets) {
            if lowest == 0.0 && highest == 0.0 {
                continue;
            }
            for &OffsetRange { index, offsets: Aabb { min, max } } in ranges {
                let growth = Aabb::from_points([min * lowest, min * highest, max * lowest, max * highest]);
                grown[index].min += growth.min;
                grown[index].max += growth.max;
            }
        }
    }

    /// A model-space box around one pose. Leaves each bone's unposed box in `grown`.
    pub fn posed_bounds(&self, palette: &[Affine3A], channels: &[f32], grown: &mut Vec<Aabb>) -> Aabb {
        self.grow(channels.iter().copied().map(WeightRange::exactly), grown);
        let boneless = grown[palette.len()];
        let posed = grown.iter().zip(palette).map(|(bounds, bone)| bounds.transformed(bone));
        posed.fold(boneless, Aabb::union).with_slack()
    }
}
