//! Tracks that share their key times, baked into rows so that one search serves them all.

use super::skeleton::Target;
use super::track::{Interpolation, Track};
use crate::handle::ChannelId;
use glam::Vec4;
use std::sync::Arc;

/// Floats after the last row, so that four and then a whole vector may be loaded from any column.
const PADDING: usize = 20;
/// A spline key has three rows, in this order.
const IN_TANGENT: usize = 0;
const VALUE: usize = 1;
const OUT_TANGENT: usize = 2;

#[derive(Clone, Debug)]
pub(crate) struct Curves {
    /// Like the rows, it is shared by the clips that are derived from one.
    timeline: Arc<Timeline>,
    pub interpolation: Interpolation,
    /// In the order of their columns.
    pub tracks: Vec<CurveTrack>,
    /// Floats in a row.
    width: usize,
    /// One row a key, or three for a spline.
    rows: Arc<Vec<f32>>,
}

/// One track among [`Curves`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct CurveTrack {
    pub target: Target,
    /// Where its value begins in a row.
    pub column: usize,
}

/// A sample as a weighted sum of rows: two, or four for a spline.
#[derive(Clone, Copy, Default)]
pub(crate) struct Taps {
    pub rows: [usize; 4],
    pub weights: [f32; 4],
}

/// The Hermite basis at `fraction` of an interval of this `length`. It weights the first value, the second value, the first
/// key's out-tangent and the second key's in-tangent.
#[inline(always)]
pub(crate) fn hermite_weights(fraction: f32, length: f32) -> [f32; 4] {
    let remainder = 1.0 - fraction;
    let arrival = fraction * fraction * (3.0 - 2.0 * fraction);
    let leaving = length * fraction * remainder * remainder;
    let arriving = -length * fraction * fraction * remainder;
    [1.0 - arrival, arrival, leaving, arriving]
}

impl Curves {
    /// Bakes valid tracks that have the same times and interpolation.
    pub fn new(sources: &[Track<ChannelId>]) -> Self {
        let first = &sources[0];
        let mut tracks = Vec::new();
        let mut width = 0;
        for source in sources {
            tracks.push(CurveTrack { target: source.target, column: width });
            width += source.target.width();
        }

        let mut rows = Vec::new();
        let times = if first.interpolation == Interpolation::Linear {
            push_subdivided_rows(sources, width, &mut rows)
        } else {
            rows.reserve_exact(first.values.len() * width + PADDING);
            for row in 0..first.values.len() {
                for source in sources {
                    rows.extend_from_slice(&source.values[row].to_array()[..source.target.width()]);
                }
            }
            first.times.clone()
        };
        rows.extend([0.0; PADDING]);
        Self {
            timeline: Arc::new(Timeline::new(times)),
            interpolation: first.interpolation,
            tracks,
            width,
            rows: Arc::new(rows),
        }
    }

    /// One of the tracks, in the form that it was baked from.
    pub fn unbaked(&self, track: &CurveTrack) -> Track<ChannelId> {
        let width = track.target.width();
        let value = |row: usize| {
            let mut floats = [0.0; 4];
            floats[..width].copy_from_slice(&self.row_from(row, track.column)[..width]);
            Vec4::from(floats)
        };
        let row_count = self.times().len() * self.interpolation.values_per_key();
        Track {
            target: track.target,
            interpolation: self.interpolation,
            times: self.times().to_vec(),
            values: (0..row_count).map(value).collect(),
        }
    }

    /// The time of every key.
    pub fn times(&self) -> &[f32] {
        &self.timeline.times
    }

    #[inline(always)]
    pub fn taps(&self, time: f32) -> Taps {
        let KeyInterval { from, to, fraction } = self.timeline.locate(time);
        match self.interpolation {
            Interpolation::Step => Taps { rows: [from, from, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] },
            Interpolation::Linear => {
                Taps { rows: [from, to, 0, 0], weights: [1.0 - fraction, fraction, 0.0, 0.0] }
            }
            Interpolation::Cubic => {
                let seconds = self.timeline.times[to] - self.timeline.times[from];
                Taps {
                    rows: [3 * from + VALUE, 3 * to + VALUE, 3 * from + OUT_TANGENT, 3 * to + IN_TANGENT],
                    weights: hermite_weights(fraction, seconds),
                }
            }
        }
    }

    /// A row from `column` on, and all that follows it.
    #[inline(always)]
    pub fn row_from(&self, row: usize, column: usize) -> &[f32] {
        &self.rows[row * self.width + column..]
    }

    /// Four floats of a row from `column` on; those past the track's width belong to its neighbours.
    #[inline]
    fn read(&self, row: usize, column: usize) -> Vec4 {
        Vec4::from_slice(self.row_from(row, column))
    }

    /// The sampled value of the track at `column`.
    #[inline]
    pub fn value(&self, taps: &Taps, column: usize) -> Vec4 {
        let tap = |tap: usize| self.read(taps.rows[tap], column) * taps.weights[tap];
        let line = tap(0) + tap(1);
        if self.interpolation == Interpolation::Cubic { line + tap(2) + tap(3) } else { line }
    }

    /// Values that the track at `column` never falls below, and never rises above.
    pub fn range(&self, column: usize) -> [Vec4; 2] {
        let mut lowest = Vec4::INFINITY;
        let mut highest = Vec4::NEG_INFINITY;
        for key in 0..self.times().len() {
            for point in self.control_points(key, column) {
                lowest = lowest.min(point);
                highest = highest.max(point);
            }
        }
        [lowest, highest]
    }

    /// A key's value between its two Bézier handles. A curve stays within those of its keys.
    fn control_points(&self, key: usize, column: usize) -> [Vec4; 3] {
        if self.interpolation != Interpolation::Cubic {
            return [self.read(key, column); 3];
        }
        let times = self.times();
        let seconds_before = times[key] - times[key.saturating_sub(1)];
        let seconds_after = times[(key + 1).min(times.len() - 1)] - times[key];
        let value = self.read(3 * key + VALUE, column);
        let arriving = self.read(3 * key + IN_TANGENT, column) * (seconds_before / 3.0);
        let leaving = self.read(3 * key + OUT_TANGENT, column) * (seconds_after / 3.0);
        [value - arriving, value, value + leaving]
    }

    /// A bound on how far each float of the track at `column` travels between two times.
    pub fn travel(&self, column: usize, start: f32, end: f32) -> Vec4 {
        let times = self.times();
        let first = times.partition_point(|&time| time < start).saturating_sub(1);
        let mut travel = Vec4::ZERO;
        for key in (first..times.len() - 1).take_while(|&key| times[key] <= end) {
            let from = times[key];
            let to = times[key + 1];
            let share = match self.interpolation {
                Interpolation::Step if to > end => continue,
                Interpolation::Linear | Interpolation::Cubic if to > from => {
                    let overlap = to.min(end) - from.max(start);
                    overlap.max(0.0) / (to - from)
                }
                _ => 1.0,
            };
            travel += self.top_speed(key, column) * share;
        }
        travel
    }

    /// A bound on the speed of each float between `key` and the next, if that took one second.
    fn top_speed(&self, key: usize, column: usize) -> Vec4 {
        let [_, start, leaving] = self.control_points(key, column);
        let [arriving, end, _] = self.control_points(key + 1, column);
        if self.interpolation != Interpolation::Cubic {
            return (end - start).abs();
        }
        // A Bézier curve's speed stays within its derivative's control points.
        3.0 * (leaving - start).abs().max((arriving - leaving).abs()).max((end - arriving).abs())
    }
}

/// Adds the rows of linear tracks, with further keys within wide turns. Returns the times of all rows.
fn push_subdivided_rows(tracks: &[Track<ChannelId>], width: usize, rows: &mut Vec<f32>) -> Vec<f32> {
    let times = &tracks[0].times;
    let key_after = |key: usize| (key + 1).min(times.len() - 1);
    let steps_after =
        |key| tracks.iter().map(|track| track.steps_needed(key, key_after(key))).max().unwrap_or(1);
    let step_counts: Vec<usize> = (0..times.len()).map(steps_after).collect();

    let row_count: usize = step_counts.iter().sum();
    rows.reserve_exact(row_count * width + PADDING);
    let mut row_times = Vec::with_capacity(row_count);
    for (key, steps) in step_counts.into_iter().enumerate() {
        let next = key_after(key);
        for step in 0..steps {
            let time = times[key] + (times[next] - times[key]) * (step as f32 / steps as f32);
            row_times.push(time.min(times[next]));
        }

        let mut column = rows.len();
        rows.resize(column + steps * width, 0.0);
        for track in tracks {
            let track_width = track.target.width();
            for (row, value) in rows[column..].chunks_mut(width).zip(track.even_steps(key, next, steps)) {
                row[..track_width].copy_from_slice(&value.to_array()[..track_width]);
            }
            column += track_width;
        }
    }
    row_times
}

/// Key times that never decrease, indexed by equal bins so that any time costs the same.
#[derive(Clone, Debug)]
struct Timeline {
    pub times: Vec<f32>,
    /// How many keys lie in earlier bins; one entry more than there are bins.
    keys_before: Vec<u32>,
    bins_per_second: f32,
}

/// The keys on both sides of a time. Outside the keys, both are the nearest one.
struct KeyInterval {
    pub from: usize,
    pub to: usize,
    /// How far the time is from one to the other, from 0 to 1.
    pub fraction: f32,
}

impl Timeline {
    /// `times` must not be empty.
    pub fn new(times: Vec<f32>) -> Self {
        let span = times[times.len() - 1] - times[0];
        let bins_per_second = if span > 1e-9 { times.len() as f32 / span } else { 0.0 };
        let mut timeline = Self { keys_before: vec![0; times.len() + 1], times, bins_per_second };
        for key in 0..timeline.times.len() {
            let bin = timeline.bin(timeline.times[key]);
            timeline.keys_before[bin + 1] += 1;
        }
        for bin in 1..timeline.keys_before.len() {
            timeline.keys_before[bin] += timeline.keys_before[bin - 1];
        }
        timeline
    }

    #[inline(always)]
    fn bin(&self, time: f32) -> usize {
        (((time - self.times[0]) * self.bins_per_second) as u32 as usize).min(self.times.len() - 1)
    }

    #[inline(always)]
    pub fn locate(&self, time: f32) -> KeyInterval {
        let bin = self.bin(time);
        let first = self.keys_before[bin] as usize;
        let end = self.keys_before[bin + 1] as usize;

        // Evenly spaced keys leave one or two to a bin; clustered ones fall back to bisection.
        let next = first + self.times[first..end].partition_point(|&key| key <= time);
        if next == 0 || next == self.times.len() {
            let nearest = next.saturating_sub(1);
            return KeyInterval { from: nearest, to: nearest, fraction: 0.0 };
        }
        let before = self.times[next - 1];
        let after = self.times[next];
        KeyInterval { from: next - 1, to: next, fraction: (time - before) / (after - before) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bins_agree_with_a_linear_search() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..300 {
            let mut times: Vec<f32> =
                (0..rng.usize(1..40)).map(|_| (rng.f32().powi(6) * 900.0).round() / 90.0).collect();
            times.sort_by(f32::total_cmp);
            let timeline = Timeline::new(times.clone());
            for time in times.iter().copied().chain((0..40).map(|_| rng.f32() * 12.0 - 1.0)) {
                let expected = times.iter().rposition(|&key| key <= time).unwrap_or(0);
                assert_eq!(timeline.locate(time).from, expected, "{time} in {times:?}");
            }
        }
    }
}
