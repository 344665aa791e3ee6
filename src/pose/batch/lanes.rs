//! Vectors that hold one number of each of eight poses, and matrices and quaternions made of them. No quaternion has to be
//! of unit length.
//!
//! All through this folder, loops stand where `map` would: a closure that is not inlined loses the CPU
//! features that were chosen at run time.

use crate::pose::rig::Rows;
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};

pub(crate) const LANES: usize = 8;
/// Below this squared length a quaternion counts as zero, which means no rotation.
const TINY_NORM: f32 = 1e-30;
/// The squared angle between two unit quaternions divided by x, as a polynomial in x = 1 - cosine. This is a
/// least-squares fit for x from 0 to 1, and leaves the squared angle within 6e-6.
const SQUARED_ANGLE: [f32; 6] =
    [1.999_996_1, 0.333_604_3, 0.085_911_1, 0.040_223_315, -0.009_392_25, 0.017_053_35];
/// sin(a) / a as a polynomial in the square of a. It is within 2e-6 up to a quarter turn.
const SINC: [f32; 4] = [1.0, -0.166_661_52, 0.008_317_907, -0.000_186_434_45];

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

/// The matrix of a translation and a quaternion of any length.
#[inline(always)]
pub(super) fn compose<S: Simd>([tx, ty, tz]: [f32x8<S>; 3], [x, y, z, w]: [f32x8<S>; 4]) -> Rows<f32x8<S>> {
    // Dividing by the squared length normalises the quaternion without a square root.
    let norm = (x.mul_add(x, y * y) + z.mul_add(z, w * w)).max(TINY_NORM);
    let factor = f32x8::splat(x.simd, 2.0) / norm;
    let one = f32x8::splat(x.simd, 1.0);
    let [x2, y2, z2] = [x * factor, y * factor, z * factor];
    let [xx, yy, zz] = [x * x2, y * y2, z * z2];
    let [wx, wy, wz] = [w * x2, w * y2, w * z2];
    #[rustfmt::skip]
    let matrix = [
        [one - yy - zz,     x.mul_sub(y2, wz), x.mul_add(z2, wy), tx],
        [x.mul_add(y2, wz), one - xx - zz,     y.mul_sub(z2, wx), ty],
        [x.mul_sub(z2, wy), y.mul_add(z2, wx), one - xx - yy,     tz],
    ];
    matrix
}

/// Makes a matrix scale before it does anything else.
#[inline(always)]
pub(super) fn scale_first<S: Simd>(matrix: &mut Rows<f32x8<S>>, factors: [f32x8<S>; 3]) {
    for row in matrix {
        for axis in 0..3 {
            row[axis] *= factors[axis];
        }
    }
}

/// One row of the product of two affine matrices, from that row of the first. Going by rows keeps
/// the work within AVX2's sixteen registers.
#[inline(always)]
pub(super) fn row_times<S: Simd, T: Copy + SimdInto<f32x8<S>, S>>(
    [x, y, z, w]: [f32x8<S>; 4],
    [a, b, c]: &Rows<T>,
) -> [f32x8<S>; 4] {
    let mut row = [w; 4];
    for column in 0..3 {
        row[column] = x.mul_add(a[column], y.mul_add(b[column], z * c[column].simd_into(z.simd)));
    }
    row[3] = x.mul_add(a[3], y.mul_add(b[3], z.mul_add(c[3], w)));
    row
}

#[inline(always)]
pub(super) fn determinant<S: Simd>(simd: S, matrix: &Rows<Lanes>) -> f32x8<S> {
    let [a, b, c] = load_lanes(simd, &matrix[0]);
    let [d, e, f] = load_lanes(simd, &matrix[1]);
    let [g, h, i] = load_lanes(simd, &matrix[2]);
    a * e.mul_sub(i, f * h) + b * f.mul_sub(g, d * i) + c * d.mul_sub(h, e * g)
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

type Rotations<S> = [f32x8<S>; 4];

#[inline(always)]
fn polynomial<S: Simd, const N: usize>(coefficients: [f32; N], x: f32x8<S>) -> f32x8<S> {
    let mut sum = f32x8::splat(x.simd, coefficients[N - 1]);
    for power in (0..N - 1).rev() {
        sum = sum.mul_add(x, coefficients[power]);
    }
    sum
}

#[inline(always)]
fn dot<S: Simd>(a: Rotations<S>, b: Rotations<S>) -> f32x8<S> {
    a[0].mul_add(b[0], a[1] * b[1]) + a[2].mul_add(b[2], a[3] * b[3])
}

/// Of unit length. A zero quaternion becomes no rotation.
#[inline(always)]
fn normalized<S: Simd>(rotation @ [x, y, z, w]: Rotations<S>) -> Rotations<S> {
    let norm = dot(rotation, rotation);
    let one = f32x8::splat(x.simd, 1.0);
    let factor = one / norm.max(TINY_NORM).sqrt();
    [x * factor, y * factor, z * factor, norm.simd_gt(TINY_NORM).select(w * factor, one)]
}

/// `share`, from 0 to 1, of the way along the shorter arc, at constant speed.
///
/// The weights are sin(share × angle) / angle and its complement. They need no division, since the result
/// may have any length, and no root, since only the squared angle enters.
#[inline(always)]
pub(super) fn slerp<S: Simd>(from: Rotations<S>, to: Rotations<S>, share: f32x8<S>) -> Rotations<S> {
    let from = normalized(from);
    let to = normalized(to);
    let one = f32x8::splat(share.simd, 1.0);
    let cosine = dot(from, to);
    let gap = one - cosine.abs();
    let squared_angle = gap * polynomial(SQUARED_ANGLE, gap);

    let rest = one - share;
    let from_weight = rest * polynomial(SINC, rest * rest * squared_angle);
    let to_weight = (share * polynomial(SINC, share * share * squared_angle)).copysign(cosine);
    let mut mixed = from;
    for axis in 0..4 {
        mixed[axis] = from[axis].mul_add(from_weight, to[axis] * to_weight);
    }
    mixed
}

/// `base`, turned in its own space by `share` of the turn from `reference` to `moved`. Any share will do.
#[inline(always)]
pub(super) fn add_turn<S: Simd>(
    base: Rotations<S>,
    moved: Rotations<S>,
    reference: Rotations<S>,
    share: f32x8<S>,
) -> Rotations<S> {
    let [x, y, z, w] = normalized(reference);
    let turn = multiply([-x, -y, -z, w], normalized(moved));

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
        partial = normalized(multiply(partial, partial));
    }

    // Negating w alone gives the inverse rotation.
    partial[3] = share.simd_lt(0.0).select(-partial[3], partial[3]);
    multiply(normalized(base), partial)
}

#[inline(always)]
fn multiply<S: Simd>([ax, ay, az, aw]: Rotations<S>, [bx, by, bz, bw]: Rotations<S>) -> Rotations<S> {
    [
        aw.mul_add(bx, ax * bw) + ay.mul_sub(bz, az * by),
        aw.mul_add(by, ay * bw) + az.mul_sub(bx, ax * bz),
        aw.mul_add(bz, az * bw) + ax.mul_sub(by, ay * bx),
        aw.mul_sub(bw, ax * bx) - ay.mul_add(by, az * bz),
    ]
}
