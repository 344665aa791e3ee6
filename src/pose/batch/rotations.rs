//! Quaternions of eight poses at once, as x, y, z and w. None has to be of unit length.

use super::lanes::TINY_NORM;
use fearless_simd::{f32x8, prelude::*};

type Rotations<S> = [f32x8<S>; 4];

/// The squared angle between two unit quaternions divided by x, as a polynomial in x = 1 - cosine. This is a
/// least-squares fit for x from 0 to 1, and leaves the squared angle within 6e-6.
const SQUARED_ANGLE: [f32; 6] =
    [1.999_996_1, 0.333_604_3, 0.085_911_1, 0.040_223_315, -0.009_392_25, 0.017_053_35];

/// sin(a) / a as a polynomial in the square of a. It is within 2e-6 up to a quarter turn.
const SINC: [f32; 4] = [1.0, -0.166_661_52, 0.008_317_907, -0.000_186_434_45];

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
