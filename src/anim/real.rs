//! Arithmetic that is written once for one pose and for eight at a time.
//!
//! Code that is generic over [`Real`] is always inlined, and has loops where `map` would do: a closure that is not inlined loses
//! the CPU features that were chosen at run time.

use fearless_simd::{Select, Simd, SimdBase, SimdFloat, SimdMask, f32x8};
use std::ops::{Add, Div, Mul, Neg, Sub};

/// Below this squared length a quaternion counts as zero, which means no rotation.
pub(crate) const TINY_NORM: f32 = 1e-18;
/// The squared angle between two unit quaternions divided by x, as a polynomial in x = 1 - cosine. This is a
/// least-squares fit for x from 0 to 1, and leaves the squared angle within 6e-6.
const SQUARED_ANGLE: [f32; 6] =
    [1.999_996_1, 0.333_604_3, 0.085_911_1, 0.040_223_315, -0.009_392_25, 0.017_053_35];
/// sin(a) / a as a polynomial in the square of a. It is within 2e-6 up to a quarter turn.
const SINC: [f32; 4] = [1.0, -0.166_661_52, 0.008_317_907, -0.000_186_434_45];

/// A number, or one in each lane of a vector.
pub(crate) trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + Add<f32, Output = Self>
    + Mul<f32, Output = Self>
{
    /// `value` in as many lanes as this has.
    fn like(self, value: f32) -> Self;
    /// What `value` gives for each lane.
    fn gathered(self, value: impl Fn(usize) -> f32) -> Self;
    fn lane(self, lane: usize) -> f32;
    fn times_plus(self, factor: Self, term: Self) -> Self;
    fn root(self) -> Self;
    fn magnitude(self) -> Self;
    /// `then` where this is greater than `other`. A NaN is greater than nothing.
    fn if_above(self, other: Self, then: Self, otherwise: Self) -> Self;
    fn is_ever_above(self, other: Self) -> bool;

    /// `lowest` in place of a NaN, too.
    #[inline(always)]
    fn at_least(self, lowest: Self) -> Self {
        self.if_above(lowest, self, lowest)
    }

    #[inline(always)]
    fn at_most(self, highest: Self) -> Self {
        highest.if_above(self, self, highest)
    }
}

impl Real for f32 {
    #[inline(always)]
    fn like(self, value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn gathered(self, value: impl Fn(usize) -> f32) -> Self {
        value(0)
    }

    #[inline(always)]
    fn lane(self, _: usize) -> f32 {
        self
    }

    /// `mul_add` would be a call on a CPU that may lack the instruction.
    #[inline(always)]
    fn times_plus(self, factor: Self, term: Self) -> Self {
        self * factor + term
    }

    #[inline(always)]
    fn root(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn if_above(self, other: Self, then: Self, otherwise: Self) -> Self {
        if self > other { then } else { otherwise }
    }

    #[inline(always)]
    fn is_ever_above(self, other: Self) -> bool {
        self > other
    }
}

impl<S: Simd> Real for f32x8<S> {
    #[inline(always)]
    fn like(self, value: f32) -> Self {
        Self::splat(self.simd, value)
    }

    #[inline(always)]
    fn gathered(self, value: impl Fn(usize) -> f32) -> Self {
        Self::load_array(
            self.simd,
            [value(0), value(1), value(2), value(3), value(4), value(5), value(6), value(7)],
        )
    }

    #[inline(always)]
    fn lane(self, lane: usize) -> f32 {
        self[lane]
    }

    #[inline(always)]
    fn times_plus(self, factor: Self, term: Self) -> Self {
        self.mul_add(factor, term)
    }

    #[inline(always)]
    fn root(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn if_above(self, other: Self, then: Self, otherwise: Self) -> Self {
        self.simd_gt(other).select(then, otherwise)
    }

    #[inline(always)]
    fn is_ever_above(self, other: Self) -> bool {
        self.simd_gt(other).any_true()
    }
}

/// A quaternion of any length, as x, y, z and w.
pub(crate) type Turn<T> = [T; 4];

#[inline(always)]
fn polynomial<T: Real, const N: usize>(coefficients: [f32; N], x: T) -> T {
    let mut sum = x.like(coefficients[N - 1]);
    for power in (0..N - 1).rev() {
        sum = sum.times_plus(x, x.like(coefficients[power]));
    }
    sum
}

#[inline(always)]
pub(crate) fn turn_dot<T: Real>(a: Turn<T>, b: Turn<T>) -> T {
    a[0].times_plus(b[0], a[1] * b[1]) + a[2].times_plus(b[2], a[3] * b[3])
}

#[inline(always)]
pub(crate) fn weighted_sum<T: Real>(a: [T; 4], b: [T; 4], [of_a, of_b]: [T; 2]) -> [T; 4] {
    [
        a[0].times_plus(of_a, b[0] * of_b),
        a[1].times_plus(of_a, b[1] * of_b),
        a[2].times_plus(of_a, b[2] * of_b),
        a[3].times_plus(of_a, b[3] * of_b),
    ]
}

/// The weights of two unit quaternions, at `share` of the way along their arc. They are sin(share × angle) / angle and its
/// complement. They need no division, since the sum may have any length, and no root, since only the squared angle enters.
#[inline(always)]
pub(crate) fn arc_weights<T: Real>(cosine: T, share: T) -> [T; 2] {
    let gap = share.like(1.0) - cosine;
    let squared_angle = gap * polynomial(SQUARED_ANGLE, gap);
    let rest = share.like(1.0) - share;
    [
        rest * polynomial(SINC, rest * rest * squared_angle),
        share * polynomial(SINC, share * share * squared_angle),
    ]
}

/// The same from the weights of a straight line, by the first terms of a series (Eberly, 2011). Their factors depend on
/// the time alone, so all tracks share them.
#[inline(always)]
pub(crate) fn short_arc_weights<T: Real>(cosine: T, mut weights: [T; 2]) -> [T; 2] {
    let gap = cosine + -1.0;
    for weight in &mut weights {
        let square = *weight * *weight;
        let first = *weight * (square + -1.0) * (1.0 / 3.0);
        let second = first * (square + -4.0) * (1.0 / 10.0);
        let third = second * (square + -9.0) * (1.0 / 21.0);
        *weight = third.times_plus(gap, second).times_plus(gap * gap, first.times_plus(gap, *weight));
    }
    weights
}

/// A quaternion that is not zero, and its squared length.
#[inline(always)]
fn with_norm<T: Real>(turn @ [x, y, z, w]: Turn<T>) -> (Turn<T>, T) {
    let (norm, tiny, one) = (turn_dot(turn, turn), w.like(TINY_NORM), w.like(1.0));
    ([x, y, z, norm.if_above(tiny, w, one)], norm.if_above(tiny, norm, one))
}

/// Of unit length. A zero quaternion becomes no rotation.
#[inline(always)]
pub(crate) fn unit_turn<T: Real>(turn: Turn<T>) -> Turn<T> {
    let ([x, y, z, w], norm) = with_norm(turn);
    let factor = norm.like(1.0) / norm.root();
    [x * factor, y * factor, z * factor, w * factor]
}

/// `share`, from 0 to 1, of the way along the shorter arc, at constant speed.
#[inline(always)]
pub(crate) fn slerp<T: Real>(from: Turn<T>, to: Turn<T>, share: T) -> Turn<T> {
    let ((from, from_norm), (to, to_norm)) = (with_norm(from), with_norm(to));
    let per_lengths = share.like(1.0) / (from_norm * to_norm).root();
    let cosine = turn_dot(from, to) * per_lengths;
    let [of_from, of_to] = arc_weights(cosine.magnitude(), share);
    let of_to = share.like(0.0).if_above(cosine, -of_to, of_to);
    weighted_sum(from, to, [of_from, of_to * (from_norm * per_lengths)])
}

#[inline(always)]
pub(crate) fn multiply<T: Real>([ax, ay, az, aw]: Turn<T>, [bx, by, bz, bw]: Turn<T>) -> Turn<T> {
    [
        aw.times_plus(bx, ax * bw) + ay.times_plus(bz, -(az * by)),
        aw.times_plus(by, ay * bw) + az.times_plus(bx, -(ax * bz)),
        aw.times_plus(bz, az * bw) + ax.times_plus(by, -(ay * bx)),
        aw.times_plus(bw, -(ax * bx)) - ay.times_plus(by, az * bz),
    ]
}
