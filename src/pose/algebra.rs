//! Vectors, matrices and turns of [`Real`] numbers, for the steps of a pose that are written once for queries and for batches.

use crate::anim::Transform;
use crate::anim::real::{Real, TINY_NORM, Turn, turn_dot};
use glam::{Affine3A, Mat4, Vec3, Vec4};
use std::ops::{Add, Mul, Sub};

/// The top three rows of an affine matrix: what a shader reads as a bone.
pub(crate) type Rows<T = f32> = [[T; 4]; 3];

#[inline]
pub(crate) fn to_rows(matrix: &Affine3A) -> Rows {
    let transposed = Mat4::from(*matrix).transpose();
    [transposed.x_axis.into(), transposed.y_axis.into(), transposed.z_axis.into()]
}

#[inline]
pub(crate) fn from_rows(&[x, y, z]: &Rows) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols(x.into(), y.into(), z.into(), Vec4::W).transpose())
}

#[derive(Clone, Copy)]
pub(super) struct Vector<T>(pub [T; 3]);

impl<T: Real> Add for Vector<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] + x, self.0[1] + y, self.0[2] + z])
    }
}

impl<T: Real> Sub for Vector<T> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] - x, self.0[1] - y, self.0[2] - z])
    }
}

impl<T: Real> Mul<T> for Vector<T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}

impl From<Vec3> for Vector<f32> {
    #[inline(always)]
    fn from(vector: Vec3) -> Self {
        Self(vector.into())
    }
}

impl<T: Real> Vector<T> {
    /// What `vector` gives for each lane of `like`.
    #[inline(always)]
    pub fn gathered(like: T, vector: impl Fn(usize) -> Vec3) -> Self {
        Self([
            like.gathered(|lane| vector(lane).x),
            like.gathered(|lane| vector(lane).y),
            like.gathered(|lane| vector(lane).z),
        ])
    }

    #[inline(always)]
    pub fn splat(like: T, vector: Vec3) -> Self {
        Self([like.like(vector.x), like.like(vector.y), like.like(vector.z)])
    }

    #[inline(always)]
    pub fn dot(self, Self([x, y, z]): Self) -> T {
        self.0[0].times_plus(x, self.0[1].times_plus(y, self.0[2] * z))
    }

    #[inline(always)]
    pub fn cross(self, Self([x, y, z]): Self) -> Self {
        let [a, b, c] = self.0;
        Self([b * z - c * y, c * x - a * z, a * y - b * x])
    }

    /// This plus `factor` times another.
    #[inline(always)]
    pub fn plus(self, Self([x, y, z]): Self, factor: T) -> Self {
        Self([
            x.times_plus(factor, self.0[0]),
            y.times_plus(factor, self.0[1]),
            z.times_plus(factor, self.0[2]),
        ])
    }

    #[inline(always)]
    pub fn length(self) -> T {
        self.dot(self).root()
    }

    /// Not finite if it has no direction.
    #[inline(always)]
    pub fn unit(self) -> Self {
        self * (self.0[0].like(1.0) / self.length())
    }

    /// Its part across a unit vector.
    #[inline(always)]
    pub fn across(self, axis: Self) -> Self {
        self.plus(axis, -self.dot(axis))
    }

    /// A unit vector across this unit vector (Duff and others, 2017).
    #[inline(always)]
    pub fn any_across(self) -> Self {
        let [x, y, z] = self.0;
        let sign = z.like(0.0).if_above(z, z.like(-1.0), z.like(1.0));
        let factor = -y / (sign + z);
        Self([x * factor, sign + y * factor, -y])
    }

    /// This where `number` is above `limit`, and elsewhere `otherwise`.
    #[inline(always)]
    pub fn if_above(self, number: T, limit: T, otherwise: Self) -> Self {
        let ([a, b, c], [x, y, z]) = (self.0, otherwise.0);
        Self([number.if_above(limit, a, x), number.if_above(limit, b, y), number.if_above(limit, c, z)])
    }

    #[inline(always)]
    pub fn scaled(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] * x, self.0[1] * y, self.0[2] * z])
    }

    /// Turned by a unit quaternion.
    #[inline(always)]
    pub fn turned(self, [x, y, z, w]: Turn<T>) -> Self {
        let axis = Self([x, y, z]);
        let twice = axis.cross(self + self);
        self.plus(twice, w) + axis.cross(twice)
    }

    #[inline(always)]
    pub fn with(self, w: T) -> [T; 4] {
        [self.0[0], self.0[1], self.0[2], w]
    }
}

/// `turn` where `number` is above `limit`, and elsewhere `otherwise`.
#[inline(always)]
pub(super) fn turn_if_above<T: Real>(turn: Turn<T>, number: T, limit: T, otherwise: Turn<T>) -> Turn<T> {
    let [[a, b, c, d], [x, y, z, w]] = [turn, otherwise];
    Vector([a, b, c]).if_above(number, limit, Vector([x, y, z])).with(number.if_above(limit, d, w))
}

#[inline(always)]
pub(super) fn no_turn<T: Real>(like: T) -> Turn<T> {
    Vector::splat(like, Vec3::ZERO).with(like.like(1.0))
}

/// The shortest turn from one direction to another, of any length. It is no turn if either has none. Unlike
/// `Quat::from_rotation_arc`, this does not round small turns to none.
#[inline(always)]
pub(super) fn shortest_arc<T: Real>(from: Vector<T>, to: Vector<T>) -> Turn<T> {
    let (from, to) = (from.unit(), to.unit());
    let (sine, cosine) = (from.cross(to), from.dot(to));
    let (zero, one) = (cosine.like(0.0), cosine.like(1.0));

    // tan(θ/2) is both sin θ / (1 + cos θ) and (1 - cos θ) / sin θ. Each form is used where it does not cancel.
    let mut arc = sine.with(one + cosine);
    if zero.is_ever_above(cosine) {
        let length = sine.length();
        let axis = (sine * (one / length)).if_above(length, cosine.like(TINY_NORM), from.any_across());
        arc = turn_if_above((axis * (one - cosine)).with(length), zero, cosine, arc);
    }
    turn_if_above(arc, cosine.like(2.0), cosine.magnitude(), no_turn(one))
}

/// A joint's place relative to its parent.
#[derive(Clone, Copy)]
pub(super) struct Local<T> {
    pub translation: Vector<T>,
    pub rotation: Turn<T>,
    pub scale: Vector<T>,
}

impl From<Transform> for Local<f32> {
    #[inline(always)]
    fn from(local: Transform) -> Self {
        Self {
            translation: local.translation.into(),
            rotation: local.rotation.into(),
            scale: local.scale.into(),
        }
    }
}

impl<T: Real> Local<T> {
    #[inline(always)]
    pub fn to_affine(self) -> Affine<T> {
        Affine::rigid(self.translation, self.rotation).scaled_first(self.scale)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Affine<T>(pub Rows<T>);

impl From<Affine3A> for Affine<f32> {
    #[inline(always)]
    fn from(matrix: Affine3A) -> Self {
        Self(to_rows(&matrix))
    }
}

impl<T: Real> Mul for Affine<T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, inner: Self) -> Self {
        Self([row_times(self.0[0], &inner.0), row_times(self.0[1], &inner.0), row_times(self.0[2], &inner.0)])
    }
}

/// One row of the product of two affine matrices, from that row of the first. Going by rows keeps
/// the work within AVX2's sixteen registers.
#[inline(always)]
pub(super) fn row_times<T: Real>([x, y, z, w]: [T; 4], [a, b, c]: &Rows<T>) -> [T; 4] {
    let mut row = [w; 4];
    for column in 0..3 {
        row[column] = x.times_plus(a[column], y.times_plus(b[column], z * c[column]));
    }
    row[3] = x.times_plus(a[3], y.times_plus(b[3], z.times_plus(c[3], w)));
    row
}

impl<T: Real> Affine<T> {
    #[inline(always)]
    pub fn splat(like: T, rows: &Rows) -> Self {
        let mut splat = [[like; 4]; 3];
        for (number, &given) in splat.as_flattened_mut().iter_mut().zip(rows.as_flattened()) {
            *number = like.like(given);
        }
        Self(splat)
    }

    #[inline(always)]
    pub fn identity(like: T) -> Self {
        Self::splat(like, &[[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]])
    }

    /// What `rows` gives for each lane of `like`.
    #[inline(always)]
    pub fn gathered<'a>(like: T, rows: impl Fn(usize) -> &'a Rows) -> Self {
        let mut gathered = [[like; 4]; 3];
        for (index, number) in gathered.as_flattened_mut().iter_mut().enumerate() {
            *number = like.gathered(|lane| rows(lane).as_flattened()[index]);
        }
        Self(gathered)
    }

    /// This where `number` is above `limit`, and elsewhere `otherwise`.
    #[inline(always)]
    pub fn if_above(mut self, number: T, limit: T, otherwise: Self) -> Self {
        for (row, other) in self.0.iter_mut().zip(otherwise.0) {
            *row = turn_if_above(*row, number, limit, other);
        }
        self
    }

    /// The quaternion may have any length.
    #[inline(always)]
    pub fn rigid(Vector([tx, ty, tz]): Vector<T>, turn @ [x, y, z, w]: Turn<T>) -> Self {
        // Dividing by the squared length normalises the quaternion without a square root.
        let factor = w.like(2.0) / turn_dot(turn, turn).at_least(w.like(TINY_NORM));
        let one = w.like(1.0);
        let [x2, y2, z2] = [x * factor, y * factor, z * factor];
        let [xx, yy, zz] = [x * x2, y * y2, z * z2];
        let [wx, wy, wz] = [w * x2, w * y2, w * z2];
        #[rustfmt::skip]
        let rows = [
            [one - yy - zz,         x.times_plus(y2, -wz), x.times_plus(z2, wy),  tx],
            [x.times_plus(y2, wz),  one - xx - zz,         y.times_plus(z2, -wx), ty],
            [x.times_plus(z2, -wy), y.times_plus(z2, wx),  one - xx - yy,         tz],
        ];
        Self(rows)
    }

    #[inline(always)]
    pub fn scaled_first(self, factors: Vector<T>) -> Self {
        let [tx, ty, tz] = self.translation().0;
        let [x, y, z] = self.linear_rows();
        Self([x.scaled(factors).with(tx), y.scaled(factors).with(ty), z.scaled(factors).with(tz)])
    }

    #[inline(always)]
    fn linear_rows(self) -> [Vector<T>; 3] {
        let [[a, b, c, _], [d, e, f, _], [g, h, i, _]] = self.0;
        [Vector([a, b, c]), Vector([d, e, f]), Vector([g, h, i])]
    }

    #[inline(always)]
    pub fn translation(self) -> Vector<T> {
        Vector([self.0[0][3], self.0[1][3], self.0[2][3]])
    }

    #[inline(always)]
    pub fn vector(self, vector: Vector<T>) -> Vector<T> {
        let [x, y, z] = self.linear_rows();
        Vector([x.dot(vector), y.dot(vector), z.dot(vector)])
    }

    #[inline(always)]
    pub fn point(self, point: Vector<T>) -> Vector<T> {
        self.vector(point) + self.translation()
    }

    /// By the transpose, which under an even scale is the inverse but for its length.
    #[inline(always)]
    pub fn transposed_vector(self, Vector([a, b, c]): Vector<T>) -> Vector<T> {
        let [x, y, z] = self.linear_rows();
        (x * a).plus(y, b).plus(z, c)
    }

    #[inline(always)]
    pub fn determinant(self) -> T {
        let [x, y, z] = self.linear_rows();
        x.dot(y.cross(z))
    }

    /// Not finite if there is none.
    #[inline(always)]
    pub fn inverse(self) -> Self {
        let [x, y, z] = self.linear_rows();
        let factor = x.0[0].like(1.0) / self.determinant();
        let [Vector([a, b, c]), Vector([d, e, f]), Vector([g, h, i])] =
            [y.cross(z) * factor, z.cross(x) * factor, x.cross(y) * factor];
        let (rows, shift) = ([Vector([a, d, g]), Vector([b, e, h]), Vector([c, f, i])], self.translation());
        Self([
            rows[0].with(-rows[0].dot(shift)),
            rows[1].with(-rows[1].dot(shift)),
            rows[2].with(-rows[2].dot(shift)),
        ])
    }

    #[inline(always)]
    pub fn undo_vector(self, vector: Vector<T>) -> Vector<T> {
        self.inverse().vector(vector)
    }

    /// The translation is subtracted first, which keeps the precision far from the origin.
    #[inline(always)]
    pub fn undo_point(self, point: Vector<T>) -> Vector<T> {
        self.undo_vector(point - self.translation())
    }
}
