//! A clip baked into evenly spaced poses. A far instance shows the nearest one, so that a vertex shader reads
//! no more than it does for a posed instance.

use super::samples::{SamplePoint, SampledPoses};
use crate::handle::ClipId;
use crate::pose::rig::{Rig, Rows};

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
        let frame_bytes = size_of::<Rows>() * rig.bones.len() + size_of::<f32>() * rig.skeleton.morphs.len();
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

    pub fn morph_weights(&self, frame: usize) -> &[f32] {
        self.frames.get(frame).morph_weights
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.palettes()) + size_of_val(self.frames.morph_weights.as_slice())
    }
}
