//! Poses at chosen times in clips, and how far apart two poses put a vertex.

use crate::anim::{ClipTime, Mixer, Playhead};
use crate::handle::ClipId;
use crate::pose::batch::lanes::LANES;
use crate::pose::batch::poser::BatchPoser;
use crate::pose::lazy::PoseSource;
use crate::pose::recipe::Recipe;
use crate::pose::rig::{CenteredBox, Rig, Rows};
use glam::{Vec3, Vec4};

/// One clip, or two blended.
#[derive(Clone, Copy)]
pub(super) struct SamplePoint {
    pub first: ClipTime,
    pub second: ClipTime,
    pub second_weight: f32,
}

impl SamplePoint {
    pub fn of_clip(clip: ClipId, time: f32) -> Self {
        let only = ClipTime { clip, time };
        Self { first: only, second: only, second_weight: 0.0 }
    }

    fn write(&self, rig: &Rig, mixer: &mut Mixer) {
        mixer.playheads.clear();
        for (ClipTime { clip, time }, weight) in
            [(self.first, 1.0 - self.second_weight), (self.second, self.second_weight)]
        {
            mixer.playheads.push(Playhead::held(clip, rig.clip(clip).duration, time, weight));
        }
    }
}

/// The poses of some sample points, one after another.
pub(super) struct SampledPoses {
    pub palettes: Vec<Rows>,
    pub morph_weights: Vec<f32>,
    /// Whether any of them turns a mesh inside out.
    pub is_mirrored: bool,
    bone_count: usize,
    morph_count: usize,
}

/// One of [`SampledPoses`].
#[derive(Clone, Copy)]
pub(super) struct SampledPose<'a> {
    pub palette: &'a [Rows],
    pub morph_weights: &'a [f32],
}

impl SampledPoses {
    pub fn new(rig: &Rig, points: &[SamplePoint]) -> Self {
        let bone_count = rig.bones.len();
        let morph_count = rig.skeleton.morphs.len();
        let mut palettes = Vec::with_capacity(points.len() * bone_count);
        let mut morph_weights = vec![0.0; points.len() * morph_count];
        let mut is_mirrored = false;

        let mut recipes: [Recipe; LANES] = Default::default();
        BatchPoser::with(rig, &rig.layout.skinned_joints, None, |poser| {
            for (batch, first) in points.chunks(LANES).zip((0..).step_by(LANES)) {
                for (point, recipe) in batch.iter().zip(&mut recipes) {
                    point.write(rig, &mut recipe.mixer);
                }
                poser.pose(&recipes.each_ref().map(PoseSource::without_world)[..batch.len()]);

                palettes.extend_from_slice(poser.palettes(0..batch.len()));
                for lane in 0..batch.len() {
                    poser.copy_morph_weights(
                        lane,
                        &mut morph_weights[(first + lane) * morph_count..][..morph_count],
                    );
                    is_mirrored |= poser.is_mirrored(lane);
                }
            }
        });
        Self { palettes, morph_weights, is_mirrored, bone_count, morph_count }
    }

    pub fn get(&self, index: usize) -> SampledPose<'_> {
        SampledPose {
            palette: &self.palettes[index * self.bone_count..][..self.bone_count],
            morph_weights: &self.morph_weights[index * self.morph_count..][..self.morph_count],
        }
    }
}

impl SampledPose<'_> {
    /// A bound on how far any vertex lies from where `other` puts it, in model space.
    pub fn distance(&self, rig: &Rig, other: &Self) -> f32 {
        let weights = self.morph_weights.iter().zip(other.morph_weights);
        let by_morphs: f32 =
            weights.zip(&rig.reach.morph_travel).map(|((a, b), travel)| (a - b).abs() * travel).sum();
        by_morphs + self.palette_distance(rig, |bone| other.palette[bone].map(Vec4::from))
    }

    /// The distance by the bones alone, from the pose whose matrices lie `weight` of the way between two others'.
    pub fn distance_to_mix(&self, rig: &Rig, from: &Self, to: &Self, weight: f32) -> f32 {
        let mixed_row = |bone: usize, axis: usize| {
            Vec4::from(from.palette[bone][axis]).lerp(to.palette[bone][axis].into(), weight)
        };
        self.palette_distance(rig, |bone| std::array::from_fn(|axis| mixed_row(bone, axis)))
    }

    fn palette_distance(&self, rig: &Rig, other: impl Fn(usize) -> [Vec4; 3]) -> f32 {
        let mut farthest = 0f32;
        for (bone, (rows, bounds)) in self.palette.iter().zip(&rig.reach.bone_boxes).enumerate() {
            let Some(CenteredBox { center, half_extent }) = CenteredBox::new(bounds) else { continue };
            let other_rows = other(bone);
            let along_axis = |axis: usize| {
                let difference = Vec4::from(rows[axis]) - other_rows[axis];
                difference.dot(center.extend(1.0)).abs() + difference.truncate().abs().dot(half_extent)
            };
            let distance = Vec3::new(along_axis(0), along_axis(1), along_axis(2)).length();
            // `max` would pass over the NaN of a pose that overflows.
            farthest = if distance.is_nan() { f32::INFINITY } else { farthest.max(distance) };
        }
        farthest
    }
}
