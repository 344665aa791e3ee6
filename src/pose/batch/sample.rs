//! The sampling job: one clip for each lane, each at its own time.

use super::lane_pose::{LanePose, splat_property};
use super::lanes::{LANES, Lanes, load_lanes, pairs_to_lanes, store_lanes};
use crate::anim::{ClipSamples, Curves, Interpolation, Row, Taps, Target};
use crate::handle::ClipId;
use crate::pose::rig::{JointSet, Rig};
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8, u32x4};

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

/// The words of a window, which stays in the first-level cache.
const WINDOW_WORDS: usize = 32;
/// Rows are read in blocks of four words.
const BLOCK_COLUMNS: usize = 8;

/// Working memory: for each tap, the latest words of its rows, turned so that each has a lane for each pose.
#[derive(Default)]
pub(super) struct KeyWindows([[Lanes; WINDOW_WORDS]; 4]);

struct LaneRow<'a, S> {
    simd: S,
    window: &'a [Lanes; WINDOW_WORDS],
}

impl<S: Simd> Row<f32x8<S>> for LaneRow<'_, S> {
    #[inline(always)]
    fn float(&self, word: usize) -> f32x8<S> {
        self.window[word % WINDOW_WORDS].load(self.simd)
    }

    #[inline(always)]
    fn short(&self, column: usize) -> f32x8<S> {
        let word: i32x8<S> = self.float(column / 2).bitcast();
        ((word >> (16 * (column as u32 % 2))) & 0xffff).to_float()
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
    pub window: &'a mut KeyWindows,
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
            self.sample_curves(simd, curves, times, lanes, out);
        }
    }

    #[inline(always)]
    fn sample_curves<S: Simd>(
        &mut self,
        simd: S,
        curves: &Curves,
        times: &Lanes,
        lanes: LaneBits,
        out: &mut LanePose,
    ) {
        let tap_count = if curves.interpolation == Interpolation::Cubic { 4 } else { 2 };
        let mut taps = [Taps::default(); LANES];
        let mut weights = [Lanes::ZERO; 4];
        for lane in each_lane(lanes) {
            taps[lane] = curves.taps(times.0[lane]);
            for (weights, weight) in weights.iter_mut().zip(taps[lane].weights) {
                weights.0[lane] = weight;
            }
        }
        let weights = load_lanes(simd, &weights);

        let mut remaining = &curves.tracks[..];
        while let Some(first) = remaining.iter().position(|track| self.needs(track.target)) {
            let start = remaining[first].column as usize / BLOCK_COLUMNS;
            let limit = start * BLOCK_COLUMNS + 2 * WINDOW_WORDS;
            let (tracks, later) =
                remaining.split_at(remaining.partition_point(|track| track.end() as usize <= limit));
            let last = tracks.iter().rposition(|track| self.needs(track.target)).unwrap_or(first);
            let blocks = start..(tracks[last].end() as usize).div_ceil(BLOCK_COLUMNS);
            for (tap, window) in self.window.0.iter_mut().enumerate().take(tap_count) {
                let mut rows: [&[[u32; 4]]; LANES] = Default::default();
                for (row, taps) in rows.iter_mut().zip(&taps) {
                    *row = &curves.row(taps.rows[tap]).as_chunks().0[blocks.clone()];
                }
                turn_blocks(simd, rows, start, window);
            }

            let [a, b, c, d] = &self.window.0;
            let rows = [
                LaneRow { simd, window: a },
                LaneRow { simd, window: b },
                LaneRow { simd, window: c },
                LaneRow { simd, window: d },
            ];
            for track in &tracks[first..=last] {
                if self.needs(track.target) {
                    self.write_lanes(simd, track.target, curves.sum(track, &rows, weights), lanes, out);
                }
            }
            remaining = later;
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

/// From the blocks of each lane's row, which begin with block `start`, to a vector for each word.
#[inline(always)]
fn turn_blocks<S: Simd>(
    simd: S,
    rows: [&[[u32; 4]]; LANES],
    start: usize,
    window: &mut [Lanes; WINDOW_WORDS],
) {
    // With one length for all, the compiler needs no bounds check in the loop.
    let [a, b, c, d, e, f, g, h] = rows;
    let count = a.len();
    let pairs = [
        [a, &b[..count]],
        [&c[..count], &d[..count]],
        [&e[..count], &f[..count]],
        [&g[..count], &h[..count]],
    ];
    for block in 0..count {
        let mut words = [f32x8::splat(simd, 0.0); LANES / 2];
        for (words, [first, second]) in words.iter_mut().zip(pairs) {
            *words = u32x4::load_array_ref(simd, &first[block])
                .combine(u32x4::load_array_ref(simd, &second[block]))
                .bitcast();
        }
        store_lanes(pairs_to_lanes(words), &mut window[(start + block) * 4 % WINDOW_WORDS..]);
    }
}
