//! Arithmetic on eight poses at once, one to each SIMD lane.
//!
//! Loops stand where `map` would: a closure that is not inlined loses the CPU features.

use crate::bounds::Rows;
use fearless_simd::{f32x8, prelude::*};

pub(crate) const LANES: usize = 8;

/// One number of each pose, in memory. It is aligned so that no load spans two cache lines.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct Lanes(pub [f32; LANES]);

/// The matrix of a translation and a quaternion of any length.
#[inline(always)]
pub(crate) fn compose<S: Simd>([tx, ty, tz]: [f32x8<S>; 3], [x, y, z, w]: [f32x8<S>; 4]) -> Rows<f32x8<S>> {
    // Dividing by the squared length normalises the quaternion without a square root.
    let norm = (x.mul_add(x, y * y) + z.mul_add(z, w * w)).max(1e-30);
    let (twice, one) = (f32x8::splat(x.simd, 2.0) / norm, f32x8::splat(x.simd, 1.0));
    let (x2, y2, z2) = (x * twice, y * twice, z * twice);
    let (xx, yy, zz, wx, wy, wz) = (x * x2, y * y2, z * z2, w * x2, w * y2, w * z2);
    #[rustfmt::skip]
    let matrix = [
        [one - yy - zz,     x.mul_sub(y2, wz), x.mul_add(z2, wy), tx],
        [x.mul_add(y2, wz), one - xx - zz,     y.mul_sub(z2, wx), ty],
        [x.mul_sub(z2, wy), y.mul_add(z2, wx), one - xx - yy,     tz],
    ];
    matrix
}

/// Makes a matrix scale first.
#[inline(always)]
pub(crate) fn scale<S: Simd>(matrix: &mut Rows<f32x8<S>>, factors: [f32x8<S>; 3]) {
    for row in matrix {
        for axis in 0..3 {
            row[axis] *= factors[axis];
        }
    }
}

/// One row of the product of two affine matrices, from that row of the first. Going by rows keeps
/// the work within AVX2's sixteen registers.
#[inline(always)]
pub(crate) fn row_times<S: Simd, T: Copy + SimdInto<f32x8<S>, S>>(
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

/// Writes four numbers of each pose to every `stride`th place of `out`.
#[inline(always)]
pub(crate) fn scatter<S: Simd>([x, y, z, w]: [f32x8<S>; 4], out: &mut [[f32; 4]], stride: usize) {
    let (xz, yw, out) = (x.interleave(z), y.interleave(w), &mut out[..=(LANES - 1) * stride]);
    let (low, high) = (xz.0.interleave(yw.0), xz.1.interleave(yw.1));
    for (pair, vector) in [low.0, low.1, high.0, high.1].into_iter().enumerate() {
        let (first, second) = vector.split();
        first.store_array(&mut out[2 * pair * stride]);
        second.store_array(&mut out[(2 * pair + 1) * stride]);
    }
}

#[inline(always)]
pub(crate) fn transpose<S: Simd>(vectors: [f32x8<S>; LANES]) -> [f32x8<S>; LANES] {
    shuffle(shuffle(shuffle(vectors)))
}

#[inline(always)]
fn shuffle<S: Simd>([a, b, c, d, e, f, g, h]: [f32x8<S>; LANES]) -> [f32x8<S>; LANES] {
    let (ae, bf, cg, dh) = (a.interleave(e), b.interleave(f), c.interleave(g), d.interleave(h));
    [ae.0, ae.1, bf.0, bf.1, cg.0, cg.1, dh.0, dh.1]
}

#[inline(always)]
pub(crate) fn load<S: Simd, const N: usize>(simd: S, values: &[Lanes]) -> [f32x8<S>; N] {
    let mut vectors = [f32x8::splat(simd, 0.0); N];
    for (vector, lanes) in vectors.iter_mut().zip(&values[..N]) {
        *vector = f32x8::load_array_ref(simd, &lanes.0);
    }
    vectors
}

#[inline(always)]
pub(crate) fn store<S: Simd, const N: usize>(vectors: [f32x8<S>; N], values: &mut [Lanes; N]) {
    for (vector, lanes) in vectors.iter().zip(values) {
        vector.store_array(&mut lanes.0);
    }
}
