//! Bakes each animation stack into a clip.

use super::reader::{self, Reader};
use crate::anim::{Channel, ClipBuilder, Interpolation, Target, Track};
use crate::error::{At, Result};
use crate::handle::MorphId;
use crate::import::budget::{BYTES_PER_TRACK, BYTES_PER_TRACK_VALUE};
use glam::Vec4;
use ufbx::{AnimCurve, AnimProp, AnimStack, BakeOpts, BakedAnim, BakedVec3, ElementType};

/// Curves are sampled at least this often in a second.
const LEAST_SAMPLE_RATE: f64 = 48.0;
/// A blend channel's weight, in hundredths.
pub(super) const WEIGHT_PROPERTY: &str = "DeformPercent";
const VISIBILITY_PROPERTY: &str = "Visibility";
/// `ufbx` cuts the way between two keys into no more steps than this.
const MOST_STEPS: f64 = 32.0;
/// The work of sampling one curve once, and that for each node of the scene in each stack.
const STEPS_PER_SAMPLE: u64 = 400;
const STEPS_PER_NODE: u64 = 20;
/// A line stands for a curve that strays from it by less than this many degrees, percent or centimetres.
const STRAY: f64 = 1.0;
/// Likewise for a turn of up to this many degrees.
const WIDEST_STEP: f64 = 45.0;

impl Reader<'_, '_> {
    pub fn add_clips(&mut self) -> Result<()> {
        // Mixamo's files have an empty stack beside the one that moves, and that one should be the first clip.
        let mut stacks: Vec<&AnimStack> = self.scene.anim_stacks.iter().map(|stack| &**stack).collect();
        stacks.sort_by_key(|stack| stack.layers.iter().all(|layer| layer.anim_props.is_empty()));

        for stack in stacks {
            let name = &*stack.element.name;
            self.add_clip(stack).at(format_args!("animation stack {name:?}"))?;
        }
        Ok(())
    }

    fn add_clip(&mut self, stack: &AnimStack) -> Result<()> {
        let options = self.bake_options(stack)?;
        let baked = ufbx::bake_anim(self.scene, &stack.anim, options).map_err(reader::error)?;
        let mut working_bytes = baked.metadata.result_memory_used;
        self.import.budget.objects.spend(1)?;

        let mut clip = ClipBuilder::new();
        for track in self.tracks_of(&baked) {
            working_bytes += track.times.len() * BYTES_PER_TRACK_VALUE;
            self.import.budget.objects.spend(1)?;
            self.import.budget.bytes.spend(BYTES_PER_TRACK)?;
            self.import.budget.bytes.check(working_bytes)?;
            if track.validate().is_ok() {
                clip.tracks.push(track);
            } else {
                let name = &*stack.element.name;
                self.import
                    .warn_ignored(format_args!("animation stack {name:?}: a damaged curve is left out"));
            }
        }

        self.warn_of_animated_looks(stack, &baked);

        // Curves often run on past the range that the artist set.
        let duration = baked.playback_duration as f32;
        if duration > 0.0 && duration.is_finite() {
            clip.trim(0.0..duration)?;
        }
        self.import.add_clip(&stack.element.name, clip, working_bytes)
    }

    fn warn_of_animated_looks(&mut self, stack: &AnimStack, baked: &BakedAnim) {
        let is_look = |id: u32| {
            matches!(self.scene.elements[id as usize].type_, ElementType::Material | ElementType::Texture)
        };
        let mut properties = baked
            .elements
            .iter()
            .filter(|element| is_look(element.element_id))
            .flat_map(|element| &element.props);
        if properties.any(|property| !property.constant_value) {
            let name = &*stack.element.name;
            self.import.warn_ignored(format_args!(
                "animation stack {name:?}: the curves of materials and textures are left out"
            ));
        }
    }

    /// Counts the work of baking a stack against the limit, too.
    fn bake_options(&self, stack: &AnimStack) -> Result<BakeOpts> {
        // At a multiple of the frame rate, every frame that the artist saw is exact.
        let frame_rate = self.scene.settings.frames_per_second;
        let frame_rate = if (1.0..=1000.0).contains(&frame_rate) { frame_rate } else { LEAST_SAMPLE_RATE };
        let resample_rate = frame_rate * (LEAST_SAMPLE_RATE / frame_rate).ceil();

        let work = &self.import.budget.work;
        work.spend(STEPS_PER_NODE * self.scene.nodes.len() as u64)?;
        let layer_count = stack.layers.len() as u64;
        let (mut has_bends, mut has_flips, mut weight_samples) = (false, false, 0);
        let properties = || stack.layers.iter().flat_map(|layer| &layer.anim_props);
        for property in properties() {
            let curves = || property.anim_value.curves.iter().flatten();
            let samples = 1 + curves().map(|curve| sample_count(curve, resample_rate)).sum::<u64>();
            work.spend(samples.saturating_mul(STEPS_PER_SAMPLE * layer_count * dependents(property)))?;
            if property.prop_name == "Weight" {
                weight_samples += samples;
            }
            for curve in curves() {
                let (bends, flips) =
                    between_frames(curve, property.prop_name == "Lcl Rotation", frame_rate, resample_rate);
                (has_bends, has_flips) = (has_bends || bends, has_flips || flips);
            }
        }
        work.spend(
            (weight_samples * STEPS_PER_SAMPLE).saturating_mul(properties().count() as u64 * layer_count),
        )?;

        // Most exporters key every frame, and then further keys are of no use. Between flipped angles they would be wild.
        let minimum_sample_rate = 0.99 * if has_bends && !has_flips { resample_rate } else { frame_rate };
        Ok(BakeOpts {
            temp_allocator: reader::allocator(&self.import.budget),
            result_allocator: reader::allocator(&self.import.budget),
            resample_rate,
            minimum_sample_rate,
            ..BakeOpts::default()
        })
    }

    fn morphs_driven_by(&self, element: u32, property: &str) -> &[MorphId] {
        self.morph_drivers.get(&(element, property.into())).map_or(&[], Vec::as_slice)
    }

    /// Times count from the stack's beginning. `trim_start_time` would do that too, but under it `ufbx` reads the scale
    /// of a compensating parent at the wrong times.
    fn tracks_of(&self, baked: &BakedAnim) -> Vec<Track> {
        let start = baked.playback_time_begin;
        let vector_key = |key: &BakedVec3| (key.time - start, reader::vec3(key.value).extend(0.0));
        let mut tracks = Vec::new();
        for node in &baked.nodes {
            let Some(&joint) = self.joints.get(&node.element_id) else { continue };
            let rotations =
                node.rotation_keys.iter().map(|key| (key.time - start, reader::quat(key.value).into()));
            tracks.push(track(Target::Translation(joint), node.translation_keys.iter().map(vector_key)));
            tracks.push(track(Target::Rotation(joint), rotations));
            tracks.push(track(Target::Scale(joint), node.scale_keys.iter().map(vector_key)));
        }
        for element in &baked.elements {
            for property in &element.props {
                let keys = |scale: f64| {
                    property
                        .keys
                        .iter()
                        .map(move |key| (key.time - start, Vec4::X * (key.value.x * scale) as f32))
                };
                for &morph in self.morphs_driven_by(element.element_id, &property.name) {
                    tracks.push(track(Target::Channel(Channel::Shape(morph)), keys(0.01)));
                }
                // Tools key the visibility of every node, and most of those curves say nothing.
                if let Some(&(joint, is_shown)) =
                    self.hideable.get(&element.element_id).filter(|_| property.name == VISIBILITY_PROPERTY)
                    && (!is_shown || property.keys.iter().any(|key| key.value.x < 0.5))
                {
                    let visibility = track(Target::Channel(Channel::Visible(joint)), keys(1.0));
                    tracks.push(Track { interpolation: Interpolation::Step, ..visibility });
                }
            }
        }
        tracks.retain(|track| !track.times.is_empty());
        tracks
    }
}

fn track(target: Target<Channel>, keys: impl Iterator<Item = (f64, Vec4)>) -> Track {
    let (times, values) = keys.map(|(time, value)| (time as f32, value)).unzip();
    Track { target, interpolation: Interpolation::Linear, times, values }
}

fn sample_count(curve: &AnimCurve, rate: f64) -> u64 {
    let steps = curve.keyframes.as_ref().array_windows().map(|[from, to]| {
        let is_flat = from.value == to.value && from.right.dy == 0.0 && to.left.dy == 0.0;
        if is_flat { 1 } else { ((to.time - from.time) * rate).clamp(1.0, MOST_STEPS) as u64 }
    });
    steps.sum()
}

/// How many nodes are baked at a property's times. A child that does not inherit its parent's scale must undo that.
fn dependents(property: &AnimProp) -> u64 {
    let node = ufbx::as_node(&property.element).filter(|_| property.prop_name == "Lcl Scaling");
    let undoes = |child: &&ufbx::Ref<ufbx::Node>| child.original_inherit_mode != ufbx::InheritMode::Normal;
    1 + node.map_or(0, |node| node.children.iter().filter(undoes).count() as u64)
}

/// Between keys that are a frame apart, whether a curve strays from a line, and whether its angle flips or wraps around.
fn between_frames(curve: &AnimCurve, is_angle: bool, frame_rate: f64, resample_rate: f64) -> (bool, bool) {
    let (mut bends, mut flips) = (false, false);
    for [from, to] in curve.keyframes.as_ref().array_windows() {
        if (0.99 * frame_rate..0.99 * resample_rate).contains(&(to.time - from.time).recip()) {
            let step = if is_angle { (to.value - from.value).abs() } else { 0.0 };
            let midway = ufbx::evaluate_curve(curve, from.time.midpoint(to.time), 0.0);
            bends |= step > WIDEST_STEP || (midway - from.value.midpoint(to.value)).abs() > STRAY;
            flips |= (170.0..190.0).contains(&step) || step > 300.0;
        }
    }
    (bends, flips)
}
