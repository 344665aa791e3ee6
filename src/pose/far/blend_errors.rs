//! The error of blending two clips' palettes instead of their joints.
//!
//! Mixing two matrices cuts the corner of the arc between them, so a limb shrinks by more the more the clips
//! disagree about it. That is measured on a grid over the times of both clips.

use super::samples::{Moment, SampledPoses};
use super::table::ClipTable;
use crate::anim::ClipTime;
use crate::handle::ClipId;
use crate::pose::rig::Rig;
use glam::Vec4;

/// Cells of the grid along each clip.
const CELLS: usize = 24;

/// The weights at which the error is measured. It is scaled from there as [`bulge`] says.
const WEIGHTS: [f32; 3] = [0.125, 0.5, 0.875];

/// Within a cell the error may exceed that at its corners by this share of how far the clips move there.
const MOTION_SHARE: f32 = 0.25;

/// The largest error that was measured may be this many times larger between the grid's points.
const MARGIN: f32 = 1.15;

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
        let largest = MARGIN * at_points.iter().flatten().copied().fold(0.0, f32::max);

        let cell = |row: usize, column: usize| {
            let corners = at_points[row..=row + 1].iter().flat_map(|points| &points[column..=column + 1]);
            let motion = first_axis.motions[row] + second_axis.motions[column];
            (corners.copied().fold(0.0, f32::max) + MOTION_SHARE * motion).min(largest)
        };
        Self {
            cells: (0..CELLS).map(|row| std::array::from_fn(|column| cell(row, column))).collect(),
            cells_per_second: [first_axis.cells_per_second, second_axis.cells_per_second],
            largest,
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
    /// For each cell, how far a vertex strays there from the nearer of the cell's two ends.
    motions: Vec<f32>,
    cells_per_second: f32,
}

impl GridAxis {
    fn new(rig: &Rig, BlendedClip { clip, table }: BlendedClip) -> Self {
        let duration = rig.clip(clip).duration;
        let times: Vec<ClipTime> = (0..=CELLS)
            .map(|point| ClipTime { clip, time: duration * (point as f32 / CELLS as f32) })
            .collect();
        let moments: Vec<Moment> = times.iter().map(|at| Moment::of_clip(clip, at.time)).collect();
        let poses = SampledPoses::new(rig, &moments);

        let motion_in = |cell: usize| {
            let from_ends = |frame: usize| {
                let pose = table.frames.get(frame);
                pose.distance(rig, &poses.get(cell)).min(pose.distance(rig, &poses.get(cell + 1)))
            };
            let frames = table.frame_at(times[cell].time)..=table.frame_at(times[cell + 1].time);
            frames.map(from_ends).fold(0.0, f32::max)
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
        let blend_with = |&time: &ClipTime| Moment { first: first.times[row], second: time, second_weight };
        let exact = SampledPoses::new(rig, &second.times.iter().map(blend_with).collect::<Vec<_>>());

        for (column, error) in errors.iter_mut().enumerate() {
            let from = first.poses.get(row).palette;
            let to = second.poses.get(column).palette;
            let mixed = |bone: usize| {
                std::array::from_fn(|axis| {
                    Vec4::from(from[bone][axis]).lerp(to[bone][axis].into(), second_weight)
                })
            };
            *error = error.max(exact.get(column).palette_distance(rig, mixed) / bulge(second_weight));
        }
    }
    errors
}
