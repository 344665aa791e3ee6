//! Translation, rotation and scale.

use crate::error::{Result, ensure};
use glam::{Affine3A, Mat3, Mat3A, Mat4, Quat, Vec3, Vec4};
use std::f32::consts::{PI, TAU};

/// An axis shorter than this, relative to the longest, is rounding noise.
const RELATIVE_NOISE: f32 = 1e-6;
/// Two axes count as orthogonal up to this cosine.
const ORTHOGONAL_COSINE: f32 = 2e-5;
/// How many times [`orthogonalize`] visits each pair of axes.
const JACOBI_ROUNDS: usize = 8;

/// A joint's place relative to its parent: scaled, then rotated, then translated.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transform {
    /// In the parent's units.
    pub translation: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
    /// May be uneven, zero or negative.
    pub scale: Vec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// A transform from its three parts.
    pub const fn new(translation: Vec3, rotation: Quat, scale: Vec3) -> Self {
        Self { translation, rotation, scale }
    }

    /// A translation alone.
    pub const fn from_translation(translation: Vec3) -> Self {
        Self { translation, ..Self::IDENTITY }
    }

    /// A rotation alone.
    pub const fn from_rotation(rotation: Quat) -> Self {
        Self { rotation, ..Self::IDENTITY }
    }

    /// The parts of an affine matrix. Shear is lost, and a mirror becomes a negative scale along z.
    pub fn from_mat4(matrix: Mat4) -> Self {
        let Decomposition { outer, inner_rotation } = Self::decompose(matrix);
        let Some(inner_rotation) = inner_rotation else { return outer };

        // The nearest rotation, which a mirror must be taken out of first.
        let mirror = Vec3::new(1.0, 1.0, 1f32.copysign(outer.scale.z));
        let unmirrored = Self::decompose(matrix * Mat4::from_scale(mirror));
        let rotation = unmirrored.outer.rotation * unmirrored.inner_rotation.unwrap_or(inner_rotation);
        let stretch = Mat3::from_quat(rotation.inverse()) * Mat3::from_mat4(matrix);
        Self::new(
            outer.translation,
            rotation.normalize(),
            Vec3::new(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z),
        )
    }

    /// `share` of the way to `other`, turning along the shorter arc at an even pace.
    #[must_use]
    pub fn lerp(self, other: Self, share: f32) -> Self {
        Self {
            translation: self.translation.lerp(other.translation, share),
            rotation: self.rotation.slerp(other.rotation, share).normalize(),
            scale: self.scale.lerp(other.scale, share),
        }
    }

    /// A [`lerp`](Self::lerp) that adds no rounding where it has nothing to do.
    #[inline]
    pub(crate) fn towards(self, other: Self, share: f32) -> Self {
        if share >= 1.0 || self == other { other } else { self.lerp(other, share) }
    }

    /// The transform that undoes this one. It is exact under even scale; otherwise invert the matrix.
    #[must_use]
    pub fn inverse(self) -> Self {
        let rotation = self.rotation.inverse();
        let scale = self.scale.recip();
        Self { translation: -(scale * (rotation * self.translation)), rotation, scale }
    }

    /// The same transform as a matrix.
    pub fn to_mat4(&self) -> Mat4 {
        self.to_affine().into()
    }

    #[inline]
    pub(crate) fn to_affine(self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// [`lerp`](Self::lerp) for matrices. Those that share their axes keep them exactly.
    pub(crate) fn mix_affine(from: &Affine3A, to: &Affine3A, share: f32) -> Affine3A {
        if from.matrix3 == to.matrix3 {
            return Affine3A { translation: from.translation.lerp(to.translation, share), ..*from };
        }
        let mixed = Self::from_mat4((*from).into()).lerp(Self::from_mat4((*to).into()), share).to_affine();
        if mixed.is_finite() { mixed } else { *from }
    }

    /// Sets the rotation so that [`rotation_of`] the joint in model space is `in_model`.
    pub(crate) fn turn_to(&mut self, parent: &Affine3A, in_model: Quat) {
        // A negative scale holds half a turn of its own.
        let of_scale = rotation_of(&Mat3A::from_diagonal(self.scale));
        self.rotation = (rotation_of(&parent.matrix3).inverse() * in_model * of_scale.inverse()).normalize();
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.translation.is_finite() && self.rotation.is_finite() && self.scale.is_finite()
    }

    /// This transform with its rotation normalised, or an error if it is not finite.
    pub(crate) fn checked(self) -> Result<Self> {
        ensure!(self.is_finite(), "the transform is not finite");
        Ok(Self { rotation: unit_rotation(self.rotation.into()), ..self })
    }

    /// Splits any affine matrix, even one that shears or collapses an axis.
    pub(crate) fn decompose(matrix: Mat4) -> Decomposition {
        let mut axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|axis| axis.truncate());
        let inner_rotation = orthogonalize(&mut axes);

        // Orthogonalising can leave a collapsed axis as rounding noise, whose direction means nothing.
        let longest = axes.iter().map(|axis| axis.length()).fold(0.0, f32::max);
        let noise = if inner_rotation.is_some() { RELATIVE_NOISE * longest } else { 0.0 };
        let directions = axes.map(|axis| if axis.length() > noise { axis.try_normalize() } else { None });

        let [x, y, z] = complete_basis(directions);
        let [scaled_x, scaled_y, scaled_z] = axes;
        let outer = Self {
            translation: matrix.w_axis.truncate(),
            rotation: Quat::from_mat3(&Mat3::from_cols(x, y, z)).normalize(),
            scale: Vec3::new(scaled_x.dot(x), scaled_y.dot(y), scaled_z.dot(z)),
        };
        Decomposition { outer, inner_rotation }
    }

    /// This transform moved by `offset`: turned and scaled in its own space, and shifted in its parent's.
    pub(crate) fn offset_by(self, offset: &Self) -> Self {
        Self {
            translation: self.translation + offset.translation,
            rotation: (self.rotation * offset.rotation).normalize(),
            scale: self.scale * offset.scale,
        }
    }

    /// `share` of the offset that takes `reference` to this transform. Growth from a scale of 0 counts as none.
    pub(crate) fn difference(&self, reference: &Self, share: f32) -> Self {
        let turn = reference.rotation.inverse() * self.rotation;
        let shorter_turn = if turn.w < 0.0 { -turn } else { turn };
        let growth = self.scale / reference.scale;
        let finite_growth = Vec3::select(growth.is_finite_mask(), growth, Vec3::ONE);
        Self {
            translation: (self.translation - reference.translation) * share,
            rotation: Quat::from_scaled_axis(shorter_turn.to_scaled_axis() * share),
            scale: Vec3::ONE.lerp(finite_growth, share),
        }
    }
}

/// `parent * child` applies the child first, as matrices do. It is exact while the parent's scale is even, since a
/// transform cannot shear.
impl std::ops::Mul for Transform {
    type Output = Self;

    fn mul(self, child: Self) -> Self {
        Self {
            translation: self.translation + self.rotation * (self.scale * child.translation),
            rotation: (self.rotation * child.rotation).normalize(),
            scale: self.scale * child.scale,
        }
    }
}

/// An affine matrix as the product `outer * inner_rotation`.
pub(crate) struct Decomposition {
    pub outer: Transform,
    /// Applied first. Only a matrix that shears has one.
    pub inner_rotation: Option<Quat>,
}

/// A zero quaternion, which exporters write and splines can pass through, means no rotation.
#[inline]
pub(crate) fn unit_rotation(value: Vec4) -> Quat {
    Quat::from_vec4(value.normalize_or(Vec4::W))
}

/// The part of a rotation that is about `axis`, from -pi to pi.
pub(crate) fn twist_angle(rotation: Quat, axis: Vec3) -> f32 {
    let rotation = if rotation.w < 0.0 { -rotation } else { rotation };
    2.0 * rotation.xyz().dot(axis).atan2(rotation.w)
}

/// The rotation of a matrix, by Gram and Schmidt. A mirror counts as a negative scale along all axes, and a matrix
/// that flattens its x or y has no rotation.
pub(crate) fn rotation_of(matrix: &Mat3A) -> Quat {
    let handedness = if matrix.determinant() < 0.0 { -1.0 } else { 1.0 };
    let x = (matrix.x_axis * handedness).normalize_or_zero();
    let Some(z) = x.cross(matrix.y_axis * handedness).try_normalize() else { return Quat::IDENTITY };
    Quat::from_mat3a(&Mat3A::from_cols(x, z.cross(x), z)).normalize()
}

/// A right-handed basis along orthogonal unit `directions`. An axis that was scaled to zero has no
/// direction, and gets any that completes the basis.
fn complete_basis(directions: [Option<Vec3>; 3]) -> [Vec3; 3] {
    let basis_around = |known: Vec3, axis: usize| {
        let across = known.any_orthonormal_vector();
        let mut basis = [known, across, known.cross(across)];
        basis.rotate_right(axis);
        basis
    };

    match directions {
        [Some(x), Some(y), _] => [x, y, x.cross(y)],
        [None, Some(y), Some(z)] => [y.cross(z), y, z],
        [Some(x), None, Some(z)] => [x, z.cross(x), z],
        [Some(x), None, None] => basis_around(x, 0),
        [None, Some(y), None] => basis_around(y, 1),
        [None, None, Some(z)] => basis_around(z, 2),
        [None, None, None] => Vec3::AXES,
    }
}

/// One-sided Jacobi: rotates pairs of `axes` until all are orthogonal. Returns the inverse of the total
/// rotation, or `None` if they were orthogonal already.
fn orthogonalize(axes: &mut [Vec3; 3]) -> Option<Quat> {
    let mut total = None;
    for step in 0..JACOBI_ROUNDS * 3 {
        let first = step % 3;
        let second = (step + 1) % 3;
        let normal = Vec3::AXES[(step + 2) % 3];

        let u = axes[first];
        let v = axes[second];
        if u.dot(v).abs() > ORTHOGONAL_COSINE * u.length() * v.length() {
            // The smaller of the two angles: the larger swaps the axes, and one pair may never be visited.
            let angle = 0.5 * (2.0 * u.dot(v) / (u.length_squared() - v.length_squared())).atan();
            let (sin, cos) = angle.sin_cos();
            axes[first] = u * cos + v * sin;
            axes[second] = v * cos - u * sin;

            let so_far = total.unwrap_or(Quat::IDENTITY);
            total = Some(so_far * Quat::from_axis_angle(normal, angle));
        }
    }
    total.map(Quat::inverse)
}

/// The same angle, from -pi to pi.
pub(crate) fn shortest(angle: f32) -> f32 {
    if angle.abs() <= PI { angle } else { (angle + PI).rem_euclid(TAU) - PI }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_affine_matrix_survives_decomposition() {
        let mut rng = fastrand::Rng::with_seed(1);
        for case in 0..2000 {
            let mut columns: [f32; 12] = std::array::from_fn(|_| rng.f32() * 4.0 - 2.0);
            // The low bits of the case choose which axes collapse.
            for axis in 0..3 {
                if case >> axis & 1 == 1 {
                    columns[axis * 3..][..3].fill(0.0);
                }
            }

            let matrix = Mat4::from(Affine3A::from_cols_array(&columns));
            let Decomposition { outer, inner_rotation } = Transform::decompose(matrix);
            let rebuilt = outer.to_mat4() * Mat4::from_quat(inner_rotation.unwrap_or_default());
            assert!(rebuilt.abs_diff_eq(matrix, 5e-4), "{matrix} became {rebuilt}");
        }
    }
}
