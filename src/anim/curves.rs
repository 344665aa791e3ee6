//! Tracks that share their key times, baked into rows so that one search serves them all.

use super::timeline::Timeline;
use super::track::{Interpolation, Target, Track};
use glam::Vec4;

/// Floats after the last row, so that a vector load may start at any column.
const PADDING: usize = 8;

#[derive(Clone, Debug)]
pub(crate) struct Curves {
    timeline: Timeline,
    pub interpolation: Interpolation,
    /// Each track's target and first column.
    pub tracks: Vec<(Target, usize)>,
    /// Floats in a row.
    pub width: usize,
    /// One row a key, or three for a spline.
    pub rows: Vec<f32>,
}

/// A sample as a weighted sum of rows: two, or four for a spline.
#[derive(Clone, Copy, Default)]
pub(crate) struct Taps {
    /// Offsets into [`Curves::rows`].
    pub rows: [usize; 4],
    pub weights: [f32; 4],
}

impl Curves {
    /// Bakes valid tracks that have the same times and interpolation.
    pub fn new(tracks: &[Track]) -> Self {
        let (times, interpolation) = (&tracks[0].times, tracks[0].interpolation);
        let mut width = 0;
        let columns = tracks.iter().map(|track| {
            width += track.target.width();
            (track.target, width - track.target.width())
        });
        let columns = columns.collect();
        let mut rows = Vec::new();
        let mut push_row = |value: &dyn Fn(&Track) -> Vec4| {
            for track in tracks {
                rows.extend_from_slice(&value(track).to_array()[..track.target.width()]);
            }
        };
        let mut baked_times = Vec::new();
        if interpolation == Interpolation::Linear {
            for key in 0..times.len() {
                let next = (key + 1).min(times.len() - 1);
                let steps = tracks.iter().map(|track| track.steps_needed(key, next)).max().unwrap_or(1);
                for fraction in (0..steps).map(|step| step as f32 / steps as f32) {
                    baked_times.push((times[key] + (times[next] - times[key]) * fraction).min(times[next]));
                    push_row(&|track| track.between(key, next, fraction));
                }
            }
        } else {
            baked_times.clone_from(times);
            (0..tracks[0].values.len()).for_each(|row| push_row(&|track| track.values[row]));
        }
        rows.extend([0.0; PADDING]);
        Self { timeline: Timeline::new(baked_times), interpolation, tracks: columns, width, rows }
    }

    pub fn key_count(&self) -> usize {
        self.timeline.times.len()
    }

    #[inline(always)]
    pub fn taps(&self, time: f32) -> Taps {
        let (from, to, u) = self.timeline.locate(time);
        let (rows, weights) = match self.interpolation {
            Interpolation::Step => ([from, from, 0, 0], [1.0, 0.0, 0.0, 0.0]),
            Interpolation::Linear => ([from, to, 0, 0], [1.0 - u, u, 0.0, 0.0]),
            Interpolation::Cubic => {
                let span = self.timeline.times[to] - self.timeline.times[from];
                let (v, arrival) = (1.0 - u, u * u * (3.0 - 2.0 * u));
                let rows = [3 * from + 1, 3 * to + 1, 3 * from + 2, 3 * to];
                (rows, [1.0 - arrival, arrival, span * u * v * v, -span * u * u * v])
            }
        };
        // Not `map`, which is left as a call in the SIMD sampler.
        let [a, b, c, d] = rows;
        Taps { rows: [a * self.width, b * self.width, c * self.width, d * self.width], weights }
    }

    /// Four floats from `column` on; those past the track's width belong to its neighbours.
    #[inline]
    pub fn value(&self, taps: &Taps, column: usize) -> Vec4 {
        let tap = |tap: usize| Vec4::from_slice(&self.rows[taps.rows[tap] + column..]) * taps.weights[tap];
        let line = tap(0) + tap(1);
        if self.interpolation == Interpolation::Cubic { line + tap(2) + tap(3) } else { line }
    }

    /// For four floats from `column` on, values that they never fall below.
    pub fn floor(&self, column: usize) -> Vec4 {
        let times = &self.timeline.times;
        let row = |row: usize| Vec4::from_slice(&self.rows[row * self.width + column..]);
        let lowest = |key: usize| match self.interpolation {
            // A spline stays within its Bézier control points.
            Interpolation::Cubic => {
                let third = |from: usize, to: usize| (times[to.min(times.len() - 1)] - times[from]) / 3.0;
                let (arriving, leaving) = (
                    row(3 * key) * third(key.saturating_sub(1), key),
                    row(3 * key + 2) * third(key, key + 1),
                );
                row(3 * key + 1) + leaving.min(-arriving).min(Vec4::ZERO)
            }
            _ => row(key),
        };
        (0..times.len()).map(lowest).fold(Vec4::INFINITY, Vec4::min)
    }

    /// For four floats from `column` on, a bound on how far each travels between two times.
    pub fn travel(&self, column: usize, start: f32, end: f32) -> Vec4 {
        let times = &self.timeline.times;
        let row = |row: usize| Vec4::from_slice(&self.rows[row * self.width + column..]);
        let first = times.partition_point(|&time| time < start).saturating_sub(1);
        let intervals = (first..times.len() - 1).take_while(|&key| times[key] <= end);
        let travel = |key: usize| {
            let (from, to) = (times[key], times[key + 1]);
            let share = if to > from { (to.min(end) - from.max(start)).max(0.0) / (to - from) } else { 1.0 };
            match self.interpolation {
                Interpolation::Step if to > end => Vec4::ZERO,
                Interpolation::Step => (row(key + 1) - row(key)).abs(),
                Interpolation::Linear => (row(key + 1) - row(key)).abs() * share,
                Interpolation::Cubic => {
                    // A Bézier curve's speed stays within its derivative's control points.
                    let (leaving, arriving) =
                        (row(3 * key + 2) * (to - from), row(3 * key + 3) * (to - from));
                    let middle = 3.0 * (row(3 * key + 4) - row(3 * key + 1)) - leaving - arriving;
                    leaving.abs().max(middle.abs()).max(arriving.abs()) * share
                }
            }
        };
        intervals.map(travel).sum()
    }
}
