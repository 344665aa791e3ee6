//! The sampling job: one clip for each lane, each at its own time.

use super::lane_pose::{LanePose, splat_property};
use super::lanes::{LANES, Lanes, load_lanes, pairs_to_lanes, store_lanes};
use crate::anim::{ClipSamples, CurveTrack, Curves, Interpolation, Taps, Target};
use crate::handle::ClipId;
use crate::pose::rig::{JointSet, Rig};
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, f32x16, mask32x8};
use std::ops::Range;

/// A bit for each lane.
type LaneBits = u8;

/// The next clip of each lane's mixer. A lane whose clips have run out has none, and a weight and share of 0.
#[derive(Clone, Copy, Default)]
pub(super) struct Round {
    pub clips: [Option<ClipId>; LANES],
    pub times: Lanes,
    pub weights: Lanes,
    pub shares: Lanes,
}

impl Round {
    /// `None` once every lane has run out.
    #[inline(always)]
    pub fn next(samples: &mut [ClipSamples; LANES]) -> Option<Self> {
        let mut round = Self::default();
        for (lane, samples) in samples.iter_mut().enumerate() {
            if let Some(sample) = samples.next() {
                round.clips[lane] = Some(sample.clip);
                round.times.0[lane] = sample.time;
                round.weights.0[lane] = sample.weight;
                round.shares.0[lane] = sample.share;
            }
        }
        round.clips.iter().any(Option::is_some).then_some(round)
    }

    /// Whether every clip takes the place of all that lies beneath it.
    #[inline(always)]
    pub fn is_opaque(&self) -> bool {
        self.clips.iter().zip(self.shares.0).all(|(clip, share)| clip.is_none() || share >= 1.0)
    }

    #[inline(always)]
    fn lanes_of(&self, clip: ClipId) -> LaneBits {
        let lanes = (0..LANES).filter(|&lane| self.clips[lane] == Some(clip));
        lanes.map(|lane| 1 << lane).sum()
    }
}

/// Tracks are interpolated in windows of this many columns, which stay in the first-level cache.
const WINDOW_COLUMNS: usize = 128;

/// Columns that are interpolated as one vector.
const BLOCK_COLUMNS: usize = 16;

/// Working memory: each lane's interpolated columns, with room for a last track that begins at the edge.
#[repr(align(64))]
pub(super) struct ColumnWindow([[f32; WINDOW_COLUMNS + BLOCK_COLUMNS]; LANES]);

impl Default for ColumnWindow {
    fn default() -> Self {
        Self([[0.0; WINDOW_COLUMNS + BLOCK_COLUMNS]; LANES])
    }
}

/// What clips are sampled over.
pub(super) struct ClipSampler<'a> {
    pub rig: &'a Rig<'a>,
    /// Tracks of other joints are passed over.
    pub joints: &'a JointSet,
    /// So are those of joints that have a weight of 0 here.
    pub mask: &'a [f32],
    /// Stands for whatever a clip does not animate. Where nothing is written, it holds the rest pose.
    pub beneath: &'a LanePose,
    pub window: &'a mut ColumnWindow,
}

impl ClipSampler<'_> {
    /// Writes into `out` what each lane's clip animates. Lanes that share a clip are sampled together.
    #[inline(always)]
    pub fn sample<S: Simd>(&mut self, simd: S, round: &Round, out: &mut LanePose) {
        let mut done: LaneBits = 0;
        for (lane, clip) in round.clips.iter().enumerate() {
            if let Some(clip) = *clip
                && done & (1 << lane) == 0
            {
                let lanes = round.lanes_of(clip);
                self.sample_clip(simd, clip, &round.times, lanes, out);
                done |= lanes;
            }
        }
    }

    #[inline(always)]
    fn needs(&self, target: Target) -> bool {
        let Some(joint) = target.joint() else { return true };
        self.joints.includes[joint.index()] && self.mask.get(joint.index()) != Some(&0.0)
    }

    #[inline(always)]
    fn sample_clip<S: Simd>(
        &mut self,
        simd: S,
        id: ClipId,
        times: &Lanes,
        lanes: LaneBits,
        out: &mut LanePose,
    ) {
        let clip = self.rig.clip(id);
        let constants = self.rig.sorted_constants(id);
        // A track that only repeats the rest pose matters where what lies beneath has left it.
        let at_rest = if self.beneath.written().is_empty() { &[] } else { constants.at_rest.as_slice() };
        let restoring = at_rest.iter().filter(|constant| self.beneath.is_written(constant.target));
        for constant in constants.off_rest.iter().chain(restoring) {
            if self.needs(constant.target) {
                let value = load_lanes(simd, &splat_property(constant.value));
                self.write_lanes(simd, constant.target, value, lanes, out);
            }
        }

        for curves in &clip.curves {
            let mut taps = [Taps::default(); LANES];
            for lane in each_lane(lanes) {
                taps[lane] = curves.taps(times.0[lane]);
            }
            let mut remaining = curves.tracks.as_slice();
            while let Some(first) = remaining.first() {
                let count = remaining.partition_point(|track| track.column < first.column + WINDOW_COLUMNS);
                let (tracks, later) = remaining.split_at(count);
                let columns = first.column..tracks[count - 1].column + 4;
                for lane in each_lane(lanes) {
                    interpolate(simd, curves, &taps[lane], columns.clone(), &mut self.window.0[lane]);
                }
                self.write_tracks(simd, tracks, lanes, out);
                remaining = later;
            }
        }
    }

    /// Turns the tracks in the window from one row for each lane into one vector for each number.
    #[inline(always)]
    fn write_tracks<S: Simd>(&self, simd: S, tracks: &[CurveTrack], lanes: LaneBits, out: &mut LanePose) {
        for track in tracks.iter().filter(|track| self.needs(track.target)) {
            // The remainder changes nothing, but spares eight bounds checks.
            let column = (track.column - tracks[0].column) % WINDOW_COLUMNS;
            let mut pairs = [f32x8::splat(simd, 0.0); LANES / 2];
            for (pair, [first, second]) in pairs.iter_mut().zip(self.window.0.as_chunks().0) {
                let first = f32x4::from_slice(simd, &first[column..column + 4]);
                *pair = first.combine(f32x4::from_slice(simd, &second[column..column + 4]));
            }
            self.write_lanes(simd, track.target, pairs_to_lanes(pairs), lanes, out);
        }
    }

    #[inline(always)]
    fn write_lanes<S: Simd>(
        &self,
        simd: S,
        target: Target,
        value: [f32x8<S>; 4],
        lanes: LaneBits,
        out: &mut LanePose,
    ) {
        if lanes == LaneBits::MAX {
            store_lanes(value, out.write(target));
            return;
        }
        let is_sampled = mask32x8::from_bitmask(simd, lanes.into());
        let mut merged: [_; 4] = load_lanes(simd, out.property_over(self.beneath, target));
        for axis in 0..4 {
            merged[axis] = is_sampled.select(value[axis], merged[axis]);
        }
        store_lanes(merged, out.write(target));
    }
}

#[inline(always)]
fn each_lane(lanes: LaneBits) -> impl Iterator<Item = usize> {
    (0..LANES).filter(move |lane| lanes & (1 << lane) != 0)
}

/// Sums the tapped rows over `columns` into the start of `out`, a block at a time.
#[inline(always)]
fn interpolate<S: Simd>(simd: S, curves: &Curves, taps: &Taps, columns: Range<usize>, out: &mut [f32]) {
    let length = columns.len().next_multiple_of(BLOCK_COLUMNS);
    let out = out[..length].as_chunks_mut().0;
    let blocks = |tap: usize| curves.row_from(taps.rows[tap], columns.start)[..length].as_chunks().0;

    for ((sum, from), to) in out.iter_mut().zip(blocks(0)).zip(blocks(1)) {
        let from = f32x16::load_array_ref(simd, from) * taps.weights[0];
        f32x16::load_array_ref(simd, to).mul_add(taps.weights[1], from).store_array(sum);
    }
    if curves.interpolation == Interpolation::Cubic {
        for ((sum, leaving), arriving) in out.iter_mut().zip(blocks(2)).zip(blocks(3)) {
            let partial = f32x16::load_array_ref(simd, leaving)
                .mul_add(taps.weights[2], f32x16::load_array_ref(simd, sum));
            f32x16::load_array_ref(simd, arriving).mul_add(taps.weights[3], partial).store_array(sum);
        }
    }
}
