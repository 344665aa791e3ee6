//! The blending jobs: the clips of a mixer with one another, and layers over the result.

use super::lane_pose::{LanePose, LaneValue};
use super::lanes::{LANES, Lanes, add_turn, load_lanes, store_lanes};
use super::sample::{ClipSampler, KeyWindows, Round};
use crate::anim::real::slerp;
use crate::anim::{Clip, ClipSamples, ConstantTrack, Layer, Pose, Skeleton, Target};
use crate::pose::recipe::Recipe;
use crate::pose::rig::{JointSet, Rig};
use fearless_simd::f32x8;
use fearless_simd::prelude::*;

/// The poses of a batch, and what blending them needs.
#[derive(Default)]
pub(super) struct Mix {
    /// The result. Every property holds a value.
    pub pose: LanePose,
    rest: LanePose,
    /// What `rest` was filled from.
    loaded_rest: Pose,
    /// One layer's clips, over `pose`.
    layer: LanePose,
    /// One round of clips on its way into a blend.
    round: LanePose,
    window: KeyWindows,
    /// What the last batch wrote in `pose`.
    last_written: Vec<Target>,
}

impl Mix {
    pub fn load_rig(&mut self, skeleton: &Skeleton) {
        // Each outfit of a dressed model loads the same rig again.
        if self.loaded_rest == skeleton.rest {
            self.pose.clear_into(&mut self.last_written);
            return self.pose.restore(&self.last_written, &self.rest);
        }
        self.loaded_rest.clone_from(&skeleton.rest);
        self.pose.fill_with_rest(skeleton);
        self.rest.fill_with_rest(skeleton);
        self.layer.resize(skeleton);
        self.round.resize(skeleton);
    }

    /// Whether `pose` has other properties written than it had in the last batch.
    pub fn has_new_targets(&self) -> bool {
        self.pose.written() != self.last_written
    }

    /// Starts `pose` afresh from each recipe's own clips.
    #[inline(always)]
    pub fn play_clips<S: Simd>(&mut self, simd: S, rig: &Rig, joints: &JointSet, recipes: &[&Recipe; LANES]) {
        self.pose.clear_into(&mut self.last_written);
        let mut sampler =
            ClipSampler { rig, joints, mask: &[], beneath: &self.rest, window: &mut self.window };
        let mut samples = [const { ClipSamples::NONE }; LANES];
        for (lane, recipe) in recipes.iter().enumerate() {
            samples[lane] = recipe.mixer.samples();
        }
        mix_clips(simd, &mut sampler, samples, &mut self.pose, &mut self.round);
        if self.has_new_targets() {
            self.pose.restore(&self.last_written, &self.rest);
        }
    }

    /// Applies every recipe's layers to `pose`: all first layers together, then all second ones, and so on.
    #[inline(always)]
    pub fn play_layers<S: Simd>(
        &mut self,
        simd: S,
        rig: &Rig,
        joints: &JointSet,
        recipes: &[&Recipe; LANES],
    ) {
        let mut remaining = recipes.map(|recipe| recipe.controls().active_layers());
        loop {
            let mut replacing = Layers::default();
            let mut adding = Layers::default();
            for (lane, layers) in remaining.iter_mut().enumerate() {
                let Some(layer) = layers.next() else { continue };
                let alike = if layer.is_additive { &mut adding } else { &mut replacing };
                alike.layers[lane] = Some(layer);
            }
            if replacing.is_empty() && adding.is_empty() {
                return;
            }
            if !replacing.is_empty() {
                self.replace_with(simd, rig, joints, &replacing);
            }
            if !adding.is_empty() {
                self.add(simd, rig, joints, &adding);
            }
        }
    }

    #[inline(always)]
    fn replace_with<S: Simd>(&mut self, simd: S, rig: &Rig, joints: &JointSet, layers: &Layers) {
        let strengths = Strengths::new(layers);
        let mask = strengths.shared_mask.unwrap_or_default();
        let mut sampler = ClipSampler { rig, joints, mask, beneath: &self.pose, window: &mut self.window };
        self.layer.clear();
        mix_clips(simd, &mut sampler, layers.samples(), &mut self.layer, &mut self.round);

        for &target in self.layer.written() {
            let share = strengths.of(simd, target);
            if share.simd_ge(1.0).all_true() {
                *self.pose.write(target) = *self.layer.property(target);
            } else if share.simd_gt(0.0).any_true() {
                blend_channel(target, self.pose.write(target), self.layer.property(target), share);
            }
        }
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, rig: &Rig, joints: &JointSet, layers: &Layers) {
        let mut samples = layers.samples();
        let strengths = Strengths::new(layers);
        let mask = strengths.shared_mask.unwrap_or_default();
        while let Some(round) = Round::next(&mut samples) {
            let mut sampler =
                ClipSampler { rig, joints, mask, beneath: &self.pose, window: &mut self.window };
            let moved = &mut self.layer;
            let first_frame = &mut self.round;
            for (out, times) in [(&mut *moved, round.times), (&mut *first_frame, Lanes::ZERO)] {
                out.clear();
                sampler.sample(simd, &Round { times, ..round }, out);
            }
            write_references(&sampler, &round, moved, first_frame);

            for &target in moved.written() {
                let share = strengths.of(simd, target) * round.weights.load(simd);
                if share.simd_ne(0.0).any_true() {
                    let reference = *first_frame.property_over(&self.pose, target);
                    add_channel(target, self.pose.write(target), moved.property(target), &reference, share);
                }
            }
        }
    }
}

/// At most one layer of each lane.
#[derive(Default)]
struct Layers<'a> {
    layers: [Option<&'a Layer>; LANES],
}

impl<'a> Layers<'a> {
    fn is_empty(&self) -> bool {
        self.layers.iter().all(Option::is_none)
    }

    #[inline(always)]
    fn samples(&self) -> [ClipSamples<'a>; LANES] {
        let mut samples = [const { ClipSamples::NONE }; LANES];
        for (samples, layer) in samples.iter_mut().zip(self.layers) {
            if let Some(layer) = layer {
                *samples = layer.mixer.samples();
            }
        }
        samples
    }
}

/// How strongly each lane's layer acts on a property.
struct Strengths<'a> {
    layers: &'a [Option<&'a Layer>; LANES],
    unmasked: Lanes,
    /// The mask, if all layers have the same, as those of a crowd mostly do.
    shared_mask: Option<&'a [f32]>,
}

impl<'a> Strengths<'a> {
    #[inline(always)]
    fn new(layers: &'a Layers) -> Self {
        let mut unmasked = Lanes::ZERO;
        for (strength, layer) in unmasked.0.iter_mut().zip(layers.layers) {
            *strength = layer.map_or(0.0, Layer::strength);
        }
        let mut masks = layers.layers.iter().flatten().map(|layer| &layer.mask);
        let shared_mask =
            masks.next().filter(|first| masks.all(|mask| mask.is_like(first))).map(|mask| mask.weights());
        Self { layers: &layers.layers, unmasked, shared_mask }
    }

    #[inline(always)]
    fn of<S: Simd>(&self, simd: S, target: Target) -> f32x8<S> {
        let unmasked = self.unmasked.load(simd);
        let Some(joint) = target.joint() else { return unmasked };
        if let Some(mask) = self.shared_mask {
            return unmasked * mask.get(joint.index()).copied().unwrap_or(1.0);
        }
        let mut mask_weights = Lanes::ZERO;
        for (weight, layer) in mask_weights.0.iter_mut().zip(self.layers) {
            *weight = layer.map_or(0.0, |layer| layer.mask_weight(joint));
        }
        unmasked * mask_weights.load(simd)
    }
}

/// Blends each lane's clips into `mixed`, which has nothing written yet. `spare` is working memory.
#[inline(always)]
fn mix_clips<S: Simd>(
    simd: S,
    sampler: &mut ClipSampler,
    mut samples: [ClipSamples; LANES],
    mixed: &mut LanePose,
    spare: &mut LanePose,
) {
    let mut is_first = true;
    while let Some(round) = Round::next(&mut samples) {
        // The first clips mostly cover what lies beneath them, and then need no blend.
        let needs_blend = !(is_first && round.is_opaque());
        is_first = false;

        spare.clear();
        let sampled = if needs_blend { &mut *spare } else { &mut *mixed };
        sampler.sample(simd, &round, sampled);
        if needs_blend {
            blend_poses(mixed, spare, sampler.beneath, round.shares.load(simd));
        }
    }
}

/// Puts the additive reference of each lane's clip in the place of its first frame, where it is another.
fn write_references(sampler: &ClipSampler, round: &Round, moved: &mut LanePose, first_frame: &mut LanePose) {
    for (lane, clip) in round.clips.iter().enumerate() {
        let Some(clip) = clip.map(|clip| sampler.rig.clip(clip)) else { continue };
        let holder = if clip.additive_reference().is_some() { clip.reference.as_deref() } else { Some(clip) };
        for ConstantTrack { target, value } in holder.into_iter().flat_map(Clip::constants) {
            let value =
                if clip.reference.is_some() { value } else { target.read(&sampler.rig.skeleton.rest) };
            // The sampler passes over a track that only repeats the rest pose.
            moved.write_over(sampler.beneath, target);
            first_frame.write_over(sampler.beneath, target);
            first_frame.set_lane(target, lane, value);
        }
    }
}

/// Moves `mixed` towards `other`. Both lie over `beneath`.
#[inline(always)]
fn blend_poses<S: Simd>(mixed: &mut LanePose, other: &LanePose, beneath: &LanePose, share: f32x8<S>) {
    for &target in other.written() {
        mixed.write_over(beneath, target);
    }
    for index in 0..mixed.written().len() {
        let target = mixed.written()[index];
        blend_channel(target, mixed.write(target), other.property_over(beneath, target), share);
    }
}

#[inline(always)]
fn blend_channel<S: Simd>(target: Target, property: &mut LaneValue, other: &LaneValue, share: f32x8<S>) {
    let simd = share.simd;
    if let Target::Rotation(_) = target {
        store_lanes(slerp(load_lanes(simd, property), load_lanes(simd, other), share), property);
        return;
    }
    let mut values: [_; 3] = load_lanes(simd, property);
    for (value, other) in values.iter_mut().zip(other) {
        *value = (other.load(simd) - *value).mul_add(share, *value);
    }
    store_lanes(values, property);
}

/// Adds `share` of how `moved` differs from `reference`.
#[inline(always)]
fn add_channel<S: Simd>(
    target: Target,
    property: &mut LaneValue,
    moved: &LaneValue,
    reference: &LaneValue,
    share: f32x8<S>,
) {
    let simd = share.simd;
    let mut values: [_; 4] = load_lanes(simd, property);
    let moved: [_; 4] = load_lanes(simd, moved);
    let reference: [_; 4] = load_lanes(simd, reference);
    match target {
        Target::Rotation(_) => values = add_turn(values, moved, reference, share),
        Target::Scale(_) => {
            let one = f32x8::splat(simd, 1.0);
            for axis in 0..3 {
                let growth = moved[axis] / reference[axis];
                let finite_growth = growth.is_finite().select(growth, one);
                values[axis] *= (finite_growth - one).mul_add(share, one);
            }
        }
        Target::Translation(_) | Target::Channel(_) => {
            for axis in 0..3 {
                values[axis] = (moved[axis] - reference[axis]).mul_add(share, values[axis]);
            }
        }
    }
    store_lanes(values, property);
}
