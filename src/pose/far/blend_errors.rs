//! The error of blending two clips' palettes instead of their joints.
//!
//! Mixing two matrices cuts the corner of the arc between them, so a limb shrinks by more the more the clips
//! disagree about it. That is measured on a grid over the times of both clips.

use super::clip_table::{ClipTable, SamplePoint, SampledPoses};
use crate::anim::ClipTime;
use crate::handle::ClipId;
use crate::pose::rig::Rig;

/// Cells of the grid along each clip.
const CELLS: usize = 24;

/// The weights at which the error is measured. It is scaled from there as [`bulge`] says.
const WEIGHTS: [f32; 3] = [0.125, 0.5, 0.875];

/// Within a cell the error may exceed that at its corners by this share of how far the clips move there.
const MOTION_SHARE: f32 = 0.25;

/// While the clips move evenly, the largest error that was measured may be this many times larger between the grid's
/// points.
const MARGIN: f32 = 1.15;

/// A gesture between two points of the grid adds at most this share of its size, since the gap between a chord and
/// its arc grows half as fast as the arc.
const GESTURE_SHARE: f32 = 0.5;

pub(crate) struct BlendErrors {
    /// At equal weights, by the cell of the first clip and then by that of the second.
    cells: Vec<[f32; CELLS]>,
    cells_per_second: [f32; 2],
    /// The largest of the cells.
    largest: f32,
}

/// One side of a blend.
#[derive(Clone, Copy)]
pub(crate) struct BlendedClip<'a> {
    pub clip: ClipId,
    pub table: &'a ClipTable,
}

/// How the gap between a chord and its arc depends on the weight: 0 at both ends, and 1 in the middle.
#[inline]
fn bulge(weight: f32) -> f32 {
    4.0 * weight * (1.0 - weight)
}

impl BlendErrors {
    pub const BYTES: usize = size_of::<[[f32; CELLS]; CELLS]>();

    pub fn measure(rig: &Rig, first: BlendedClip, second: BlendedClip) -> Self {
        let [first_axis, second_axis] = [first, second].map(|side| GridAxis::new(rig, side));
        let at_points: Vec<Vec<f32>> =
            (0..=CELLS).map(|row| errors_in_row(rig, &first_axis, row, &second_axis)).collect();
        let largest_if_even = MARGIN * at_points.iter().flatten().copied().fold(0.0, f32::max);

        let cell = |row: usize, column: usize| {
            let corners = at_points[row..=row + 1].iter().flat_map(|points| &points[column..=column + 1]);
            let (first, second) = (first_axis.motions[row], second_axis.motions[column]);
            let if_even = corners.copied().fold(0.0, f32::max) + MOTION_SHARE * (first.whole + second.whole);
            if_even.min(largest_if_even) + GESTURE_SHARE * (first.uneven + second.uneven)
        };
        let cells: Vec<[f32; CELLS]> =
            (0..CELLS).map(|row| std::array::from_fn(|column| cell(row, column))).collect();
        Self {
            largest: cells.as_flattened().iter().copied().fold(0.0, f32::max),
            cells,
            cells_per_second: [first_axis.cells_per_second, second_axis.cells_per_second],
        }
    }

    /// How far a vertex may lie from its exact place at any times in the two clips, in model space.
    #[inline]
    pub fn largest_error(&self, second_weight: f32) -> f32 {
        self.largest * bulge(second_weight)
    }

    /// How far a vertex may lie from its exact place at these times in the two clips, in model space.
    #[inline]
    pub fn error_at(&self, first_time: f32, second_time: f32, second_weight: f32) -> f32 {
        let cell =
            |time: f32, side: usize| ((time * self.cells_per_second[side]) as u32 as usize).min(CELLS - 1);
        self.cells[cell(first_time, 0)][cell(second_time, 1)] * bulge(second_weight)
    }
}

/// One clip along the grid.
struct GridAxis {
    times: Vec<ClipTime>,
    poses: SampledPoses,
    motions: Vec<CellMotion>,
    cells_per_second: f32,
}

/// How far a vertex strays within one cell of a clip.
#[derive(Clone, Copy, Default)]
struct CellMotion {
    /// From the nearer of the cell's two ends.
    whole: f32,
    /// From the straight way between them.
    uneven: f32,
}

impl GridAxis {
    fn new(rig: &Rig, BlendedClip { clip, table }: BlendedClip) -> Self {
        let duration = rig.clip(clip).duration;
        let times: Vec<ClipTime> = (0..=CELLS)
            .map(|point| ClipTime { clip, time: duration * (point as f32 / CELLS as f32) })
            .collect();
        let points: Vec<SamplePoint> = times.iter().map(|at| SamplePoint::of_clip(clip, at.time)).collect();
        let poses = SampledPoses::new(rig, &points);

        let motion_in = |cell: usize| {
            let (start, end) = (poses.get(cell), poses.get(cell + 1));
            let mut motion = CellMotion::default();
            for frame in table.frame_at(times[cell].time)..=table.frame_at(times[cell + 1].time) {
                let pose = table.frames.get(frame);
                let from_ends = pose.distance(rig, &start).min(pose.distance(rig, &end));
                let progress = (frame * CELLS) as f32 / table.intervals.max(1) as f32 - cell as f32;
                let from_way = pose.distance_to_mix(rig, &start, &end, progress.clamp(0.0, 1.0));
                motion.whole = motion.whole.max(from_ends);
                motion.uneven = motion.uneven.max(from_way.min(from_ends));
            }
            motion
        };
        let motions = (0..CELLS).map(motion_in).collect();
        let cells_per_second = if duration > 0.0 { CELLS as f32 / duration } else { 0.0 };
        Self { times, poses, motions, cells_per_second }
    }
}

/// The error at one point of the first clip and each of the second, scaled to equal weights.
fn errors_in_row(rig: &Rig, first: &GridAxis, row: usize, second: &GridAxis) -> Vec<f32> {
    let mut errors = vec![0f32; second.times.len()];
    for second_weight in WEIGHTS {
        let blend_with =
            |&time: &ClipTime| SamplePoint { first: first.times[row], second: time, second_weight };
        let exact = SampledPoses::new(rig, &second.times.iter().map(blend_with).collect::<Vec<_>>());

        for (column, error) in errors.iter_mut().enumerate() {
            let (from, to) = (first.poses.get(row), second.poses.get(column));
            let distance = exact.get(column).distance_to_mix(rig, &from, &to, second_weight);
            *error = error.max(distance / bulge(second_weight));
        }
    }
    errors
}
