//! Tracks that share their key times, baked into rows so that one search serves them all.

use super::packing::CurveTrack;
use super::packing::Row;
use super::real::{Real, weighted_sum};
use super::skeleton::Target;
use super::timeline::{KeyInterval, Timeline};

use super::track::{Interpolation, Track};
use crate::handle::ChannelId;
use glam::Vec4;
use std::sync::Arc;

/// Words after the last row, so that four may be loaded from any of its own.
const PADDING: usize = 3;
/// The bounds of a clip take one look at it for each turn of this many radians between quaternions.
const ARC_PER_STEP: f32 = 0.1;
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
    pub tracks: Box<[CurveTrack]>,
    /// Words in a row.
    width: usize,
    /// One row a key, or three for a spline.
    rows: Arc<[u32]>,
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
    /// Bakes valid tracks that have the same times and interpolation, and whose rotations are aligned. Each comes with its tolerance.
    pub(super) fn new(sources: &[(Track<ChannelId>, f32)]) -> Self {
        let (first, _) = &sources[0];
        let mut free = 0;
        let placed = sources.iter().map(|(source, tolerance)| {
            let track = CurveTrack::new(source, *tolerance, free);
            free = track.end();
            track
        });
        let tracks: Box<[CurveTrack]> = placed.collect();

        let width = free.div_ceil(2) as usize;
        let mut rows = vec![0; first.values.len() * width + PADDING];
        for (track, (source, _)) in tracks.iter().zip(sources) {
            for (row, &value) in rows.chunks_mut(width).zip(&source.values) {
                track.write(value, row);
            }
        }
        let timeline = Arc::new(Timeline::new(first.times.clone()));
        Self { timeline, interpolation: first.interpolation, tracks, width, rows: rows.into() }
    }

    /// One of the tracks, in the form that it was baked from.
    pub fn unbaked(&self, track: &CurveTrack) -> Track<ChannelId> {
        let row_count = self.times().len() * self.interpolation.values_per_key();
        Track {
            target: track.target,
            interpolation: self.interpolation,
            times: self.times().to_vec(),
            values: (0..row_count).map(|row| self.read(row, track)).collect(),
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

    /// A row, in whole blocks of four words.
    #[inline(always)]
    pub fn row(&self, row: usize) -> &[u32] {
        &self.rows[row * self.width..][..self.width.next_multiple_of(4)]
    }

    #[inline]
    fn read(&self, row: usize, track: &CurveTrack) -> Vec4 {
        track.key(&self.row(row)).into()
    }

    /// The sampled value of one of the tracks.
    #[inline]
    pub fn value(&self, taps: &Taps, track: &CurveTrack) -> Vec4 {
        let (from, to) = (self.row(taps.rows[0]), self.row(taps.rows[1]));
        let is_spline = self.interpolation == Interpolation::Cubic;
        let (leaving, arriving) =
            if is_spline { (self.row(taps.rows[2]), self.row(taps.rows[3])) } else { (from, to) };
        self.sum(track, &[from, to, leaving, arriving], taps.weights).into()
    }

    /// The same from the rows and the weights of some taps.
    #[inline(always)]
    pub fn sum<T: Real>(&self, track: &CurveTrack, rows: &[impl Row<T>; 4], weights: [T; 4]) -> [T; 4] {
        let line = track.between([&rows[0], &rows[1]], [weights[0], weights[1]]);
        if self.interpolation != Interpolation::Cubic {
            return line;
        }
        let bend = track.between([&rows[2], &rows[3]], [weights[2], weights[3]]);
        weighted_sum(line, bend, [line[0].like(1.0); 2])
    }

    /// Its keys, and more for wide turns between them.
    pub fn step_count(&self) -> usize {
        let rotations = || self.tracks.iter().filter(|track| matches!(track.target, Target::Rotation(_)));
        let widest_arc = |key| rotations().map(|track| self.top_speed(key, track)).fold(0.0, f32::max);
        (0..self.times().len() - 1).map(|key| (widest_arc(key).min(2.0) / ARC_PER_STEP) as usize + 1).sum()
    }

    /// Values that a track never falls below, and never rises above.
    pub fn range(&self, track: &CurveTrack) -> [Vec4; 2] {
        let mut lowest = Vec4::INFINITY;
        let mut highest = Vec4::NEG_INFINITY;
        for key in 0..self.times().len() {
            for point in self.control_points(key, track) {
                lowest = lowest.min(point);
                highest = highest.max(point);
            }
        }
        [lowest, highest]
    }

    /// A key's value between its two Bézier handles. A curve stays within those of its keys.
    fn control_points(&self, key: usize, track: &CurveTrack) -> [Vec4; 3] {
        if self.interpolation != Interpolation::Cubic {
            return [self.read(key, track); 3];
        }
        let times = self.times();
        let seconds_before = times[key] - times[key.saturating_sub(1)];
        let seconds_after = times[(key + 1).min(times.len() - 1)] - times[key];
        let value = self.read(3 * key + VALUE, track);
        let arriving = self.read(3 * key + IN_TANGENT, track) * (seconds_before / 3.0);
        let leaving = self.read(3 * key + OUT_TANGENT, track) * (seconds_after / 3.0);
        [value - arriving, value, value + leaving]
    }

    /// A bound on how far a track's value travels between two times.
    pub fn travel(&self, track: &CurveTrack, start: f32, end: f32) -> f32 {
        let times = self.times();
        let first = times.partition_point(|&time| time < start).saturating_sub(1);
        let mut travel = 0.0;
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
            if share > 0.0 {
                travel += self.top_speed(key, track) * share;
            }
        }
        travel
    }

    /// A bound on the speed between `key` and the next, if that took one second.
    fn top_speed(&self, key: usize, track: &CurveTrack) -> f32 {
        let [_, start, leaving] = self.control_points(key, track);
        let [arriving, end, _] = self.control_points(key + 1, track);
        let chord = start.distance(end);
        match (self.interpolation, track.target) {
            // A Bézier curve's speed stays within its derivative's control points.
            (Interpolation::Cubic, _) => {
                3.0 * start.distance(leaving).max(leaving.distance(arriving)).max(arriving.distance(end))
            }
            // Up to a quarter turn, an arc is no longer than this.
            (Interpolation::Linear, Target::Rotation(_)) => chord * (1.0 + chord * chord / 17.0),
            _ => chord,
        }
    }
}
