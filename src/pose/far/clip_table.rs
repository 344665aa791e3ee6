//! A clip baked into evenly spaced poses. A far instance shows the nearest one, so that a vertex shader reads
//! no more than it does for a posed instance.

use crate::anim::{ClipTime, Mixer, Playhead};
use crate::handle::ClipId;
use crate::pose::batch::batch_poser::BatchPoser;
use crate::pose::batch::lanes::LANES;
use crate::pose::recipe::{PoseSource, Recipe};
use crate::pose::rig::{CenteredBox, Rig, Rows};
use glam::{Vec3, Vec4};

/// Frames are added until the error is under the model's size divided by this.
pub(crate) const TABLE_ERROR_DIVISOR: f32 = 256.0;
const MOST_INTERVALS: usize = 8192;
/// Doubling the frames halves the error of a smooth clip. If it leaves more than this share, the clip jumps,
/// and no number of frames will help.
const STALLED_ERROR_SHARE: f32 = 0.8;
/// The error is measured at some times, and may be this many times larger between them.
const MARGIN: f32 = 1.05;

pub(crate) struct ClipTable {
    pub(super) frames: SampledPoses,
    /// One less than there are frames, since both ends of the clip have one.
    pub(super) intervals: usize,
    frames_per_second: f32,
    /// How far a vertex may lie from its exact place, in model space.
    pub error: f32,
}

impl ClipTable {
    /// The table of a clip, within `most_bytes`. `None` if not even a coarse one fits, or the clip turns a mesh
    /// inside out, since only a pose can tell when.
    pub fn bake(rig: &Rig, clip: ClipId, model_size: f32, most_bytes: usize) -> Option<Self> {
        let frame_bytes =
            size_of::<Rows>() * rig.bones.len() + size_of::<f32>() * rig.skeleton.channels.len();
        let most_intervals = (most_bytes / frame_bytes.max(1)).checked_sub(1)?.min(MOST_INTERVALS);
        let most_keys = rig.clip(clip).curves.iter().map(|curves| curves.times().len()).max();
        let intervals = most_keys.map_or(0, |keys| keys.clamp(16, 512));
        if intervals > most_intervals {
            return None;
        }

        let mut table = Self::with_intervals(rig, clip, intervals);
        while table.error > model_size / TABLE_ERROR_DIVISOR
            && (1..=most_intervals / 2).contains(&table.intervals)
        {
            let finer = Self::with_intervals(rig, clip, 2 * table.intervals);
            if finer.error >= STALLED_ERROR_SHARE * table.error {
                break;
            }
            table = finer;
        }
        (!table.frames.is_mirrored && table.error.is_finite()).then_some(table)
    }

    fn with_intervals(rig: &Rig, clip: ClipId, intervals: usize) -> Self {
        let duration = rig.clip(clip).duration;
        let seconds_per_frame = duration / intervals.max(1) as f32;
        let time_of = |frame: usize| (frame as f32 * seconds_per_frame).min(duration);
        let points: Vec<SamplePoint> =
            (0..=intervals).map(|frame| SamplePoint::of_clip(clip, time_of(frame))).collect();
        let frames_per_second = if duration > 0.0 { intervals as f32 / duration } else { 0.0 };
        let mut table =
            Self { frames: SampledPoses::new(rig, &points), intervals, frames_per_second, error: 0.0 };

        // The error peaks halfway between two frames, or where a track turns or jumps.
        let halfway = (0..intervals).map(|frame| time_of(frame) + seconds_per_frame / 2.0);
        let halfway: Vec<SamplePoint> = halfway.map(|time| SamplePoint::of_clip(clip, time)).collect();
        let exact = SampledPoses::new(rig, &halfway);
        for frame in 0..intervals {
            for neighbour in [frame, frame + 1] {
                table.error = table.error.max(exact.get(frame).distance(rig, &table.frames.get(neighbour)));
            }
        }
        table.error = MARGIN * table.error.max(table.error_at_keys(rig, clip));
        table
    }

    /// The largest error at any key, and just before it.
    fn error_at_keys(&self, rig: &Rig, clip: ClipId) -> f32 {
        let keys = rig.clip(clip).curves.iter().flat_map(|curves| curves.times());
        let mut times: Vec<f32> =
            keys.flat_map(|&time| [time.next_down(), time]).filter(|&time| time >= 0.0).collect();
        times.sort_by(f32::total_cmp);
        times.dedup();
        // Measuring such a clip would take as long as posing a crowd for many frames.
        if times.len() > 4 * MOST_INTERVALS {
            return f32::INFINITY;
        }

        let mut error = 0f32;
        for times in times.chunks(256) {
            let points: Vec<SamplePoint> =
                times.iter().map(|&time| SamplePoint::of_clip(clip, time)).collect();
            let exact = SampledPoses::new(rig, &points);
            for (index, &time) in times.iter().enumerate() {
                error = error.max(exact.get(index).distance(rig, &self.frames.get(self.frame_at(time))));
            }
        }
        error
    }

    /// The frame nearest to a time in the clip.
    #[inline]
    pub fn frame_at(&self, time: f32) -> usize {
        ((time * self.frames_per_second + 0.5) as u32 as usize).min(self.intervals)
    }

    /// The palettes of all frames.
    pub fn palettes(&self) -> &[Rows] {
        &self.frames.palettes
    }

    pub fn palette(&self, frame: usize) -> &[Rows] {
        self.frames.get(frame).palette
    }

    pub fn channels(&self, frame: usize) -> &[f32] {
        self.frames.get(frame).channels
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.palettes()) + size_of_val(self.frames.channels.as_slice())
    }
}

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
    pub channels: Vec<f32>,
    /// Whether any of them turns a mesh inside out.
    pub is_mirrored: bool,
    bone_count: usize,
    channel_count: usize,
}

/// One of [`SampledPoses`].
#[derive(Clone, Copy)]
pub(super) struct SampledPose<'a> {
    pub palette: &'a [Rows],
    pub channels: &'a [f32],
}

impl SampledPoses {
    pub fn new(rig: &Rig, points: &[SamplePoint]) -> Self {
        let bone_count = rig.bones.len();
        let channel_count = rig.skeleton.channels.len();
        let mut palettes = Vec::with_capacity(points.len() * bone_count);
        let mut channels = vec![0.0; points.len() * channel_count];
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
                    poser.copy_channels(
                        lane,
                        &mut channels[(first + lane) * channel_count..][..channel_count],
                    );
                    is_mirrored |= poser.is_mirrored(lane);
                }
            }
        });
        Self { palettes, channels, is_mirrored, bone_count, channel_count }
    }

    pub fn get(&self, index: usize) -> SampledPose<'_> {
        SampledPose {
            palette: &self.palettes[index * self.bone_count..][..self.bone_count],
            channels: &self.channels[index * self.channel_count..][..self.channel_count],
        }
    }
}

impl SampledPose<'_> {
    /// A bound on how far any vertex lies from where `other` puts it, in model space.
    pub fn distance(&self, rig: &Rig, other: &Self) -> f32 {
        let weights = self.channels.iter().zip(other.channels);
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
