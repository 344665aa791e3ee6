//! The sampling job: one clip for each lane, each at its own time.

use super::lane_pose::{LanePose, splat_channel};
use super::lanes::{LANES, Lanes, load_lanes, pairs_to_lanes, store_lanes};
use crate::anim::{ClipSamples, CurveTrack, Curves, Interpolation, Target};
use crate::handle::ClipId;
use crate::pose::rig::{JointSet, Rig};
use fearless_simd::{f32x4, f32x8, mask32x8, prelude::*};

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

/// What clips are sampled over.
#[derive(Clone, Copy)]
pub(super) struct ClipSampler<'a> {
    pub rig: &'a Rig<'a>,
    /// Tracks of other joints are passed over.
    pub joints: &'a JointSet,
    /// Stands for whatever a clip does not animate.
    pub beneath: &'a LanePose,
    /// Whether `beneath` is the rest pose, so that tracks which only repeat it can be passed over too.
    pub is_over_rest: bool,
}

impl ClipSampler<'_> {
    /// Writes into `out` what each lane's clip animates. Lanes that share a clip are sampled together.
    #[inline(always)]
    pub fn sample<S: Simd>(&self, simd: S, round: &Round, out: &mut LanePose) {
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
    fn sample_clip<S: Simd>(&self, simd: S, id: ClipId, times: &Lanes, lanes: LaneBits, out: &mut LanePose) {
        let clip = self.rig.clip(id);
        let constants = if self.is_over_rest { self.rig.constants_off_rest(id) } else { &clip.constants };
        for constant in constants {
            if self.joints.needs(constant.target) {
                let value = load_lanes(simd, &splat_channel(constant.value));
                self.write_lanes(simd, constant.target, value, lanes, out);
            }
        }

        for curves in &clip.curves {
            if curves.interpolation == Interpolation::Cubic {
                self.sample_curves::<S, 4>(simd, curves, times, lanes, out);
            } else {
                self.sample_curves::<S, 2>(simd, curves, times, lanes, out);
            }
        }
    }

    /// Each lane has its own rows, so two lanes at a time interpolate a track side by side, and the results
    /// are then turned into one vector for each of the track's numbers.
    #[inline(always)]
    fn sample_curves<S: Simd, const TAPS: usize>(
        &self,
        simd: S,
        curves: &Curves,
        times: &Lanes,
        lanes: LaneBits,
        out: &mut LanePose,
    ) {
        let mut rows = [[curves.row(0); TAPS]; LANES];
        let mut weights = [[f32x4::splat(simd, 0.0); TAPS]; LANES];
        for lane in 0..LANES {
            if lanes & (1 << lane) != 0 {
                let taps = curves.taps(times.0[lane]);
                for tap in 0..TAPS {
                    rows[lane][tap] = curves.row(taps.rows[tap]);
                    weights[lane][tap] = f32x4::splat(simd, taps.weights[tap]);
                }
            }
        }
        let mut pair_weights = [[f32x8::splat(simd, 0.0); TAPS]; LANES / 2];
        for (pair, pair_weights) in pair_weights.iter_mut().enumerate() {
            for tap in 0..TAPS {
                pair_weights[tap] = weights[2 * pair][tap].combine(weights[2 * pair + 1][tap]);
            }
        }

        // With one length for all rows, the compiler checks each column once and not for every row.
        let row_length = curves.row(0).len();
        for row in rows.as_flattened_mut() {
            *row = &row[..row_length];
        }
        for &CurveTrack { target, column } in &curves.tracks {
            if !self.joints.needs(target) {
                continue;
            }
            let mut pairs = [f32x8::splat(simd, 0.0); LANES / 2];
            for (pair, sum) in pairs.iter_mut().enumerate() {
                for tap in 0..TAPS {
                    let first = f32x4::from_slice(simd, &rows[2 * pair][tap][column..column + 4]);
                    let second = f32x4::from_slice(simd, &rows[2 * pair + 1][tap][column..column + 4]);
                    *sum = first.combine(second).mul_add(pair_weights[pair][tap], *sum);
                }
            }
            self.write_lanes(simd, target, pairs_to_lanes(pairs), lanes, out);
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
        let mut merged: [_; 4] = load_lanes(simd, out.channel_over(self.beneath, target));
        for axis in 0..4 {
            merged[axis] = is_sampled.select(value[axis], merged[axis]);
        }
        store_lanes(merged, out.write(target));
    }
}
