//! Vectors that hold one number of each of eight poses, and the ways in and out of them.
//!
//! All through this folder, loops stand where `map` would: a closure that is not inlined loses the CPU
//! features that were chosen at run time.

use crate::anim::real::{Turn, multiply, slerp, unit_turn};
use crate::pose::algebra::{Affine, Rows};
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};

pub(crate) const LANES: usize = 8;

/// One number of each pose, in memory. It is aligned so that no load spans two cache lines.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(align(32))]
pub(super) struct Lanes(pub [f32; LANES]);

impl Lanes {
    pub const ZERO: Self = Self([0.0; LANES]);

    #[inline(always)]
    pub fn splat(value: f32) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x8<S> {
        f32x8::load_array_ref(simd, &self.0)
    }
}

/// The first `N` of `values`, in registers.
#[inline(always)]
pub(super) fn load_lanes<S: Simd, const N: usize>(simd: S, values: &[Lanes]) -> [f32x8<S>; N] {
    let mut vectors = [f32x8::splat(simd, 0.0); N];
    for (vector, lanes) in vectors.iter_mut().zip(&values[..N]) {
        *vector = lanes.load(simd);
    }
    vectors
}

#[inline(always)]
pub(super) fn store_lanes<S: Simd, const N: usize>(vectors: [f32x8<S>; N], values: &mut [Lanes]) {
    for (vector, lanes) in vectors.iter().zip(&mut values[..N]) {
        vector.store_array(&mut lanes.0);
    }
}

#[inline(always)]
pub(super) fn load_matrix<S: Simd>(simd: S, [x, y, z]: &Rows<Lanes>) -> Affine<f32x8<S>> {
    Affine([load_lanes(simd, x), load_lanes(simd, y), load_lanes(simd, z)])
}

#[inline(always)]
pub(super) fn store_matrix<S: Simd>(matrix: Affine<f32x8<S>>, rows: &mut Rows<Lanes>) {
    for (vectors, row) in matrix.0.into_iter().zip(rows) {
        store_lanes(vectors, row);
    }
}

/// From four numbers of each pose, two poses to a vector, to one vector for each of the four numbers.
#[inline(always)]
pub(super) fn pairs_to_lanes<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let (xz_low, yw_low) = a.deinterleave(b);
    let (xz_high, yw_high) = c.deinterleave(d);
    let (x, z) = xz_low.deinterleave(xz_high);
    let (y, w) = yw_low.deinterleave(yw_high);
    [x, y, z, w]
}

/// From one vector for each of four numbers, to the four numbers of each pose.
#[inline(always)]
pub(super) fn lanes_to_rows<S: Simd>([x, y, z, w]: [f32x8<S>; 4]) -> [f32x4<S>; LANES] {
    let (xz_low, xz_high) = x.interleave(z);
    let (yw_low, yw_high) = y.interleave(w);
    let (first_pair, second_pair) = xz_low.interleave(yw_low);
    let (third_pair, fourth_pair) = xz_high.interleave(yw_high);

    let (a, b) = first_pair.split();
    let (c, d) = second_pair.split();
    let (e, f) = third_pair.split();
    let (g, h) = fourth_pair.split();
    [a, b, c, d, e, f, g, h]
}

/// `base`, turned in its own space by `share` of the turn from `reference` to `moved`. Any share will do.
#[inline(always)]
pub(super) fn add_turn<S: Simd>(
    base: Turn<f32x8<S>>,
    moved: Turn<f32x8<S>>,
    reference: Turn<f32x8<S>>,
    share: f32x8<S>,
) -> Turn<f32x8<S>> {
    let [x, y, z, w] = unit_turn(reference);
    let turn = multiply([-x, -y, -z, w], unit_turn(moved));

    // Slerp takes shares up to 1, so a larger one is halved until it fits, and the turn doubled as often.
    let mut part = share.abs();
    let mut halvings = 0;
    while part.reduce_max() > 1.0 && halvings < f32::MAX_EXP {
        part *= 0.5;
        halvings += 1;
    }
    let zero = f32x8::splat(share.simd, 0.0);
    let mut partial = slerp([zero, zero, zero, zero + 1.0], turn, part);
    for _ in 0..halvings {
        partial = unit_turn(multiply(partial, partial));
    }

    // Negating w alone gives the inverse rotation.
    partial[3] = share.simd_lt(0.0).select(-partial[3], partial[3]);
    multiply(unit_turn(base), partial)
}
