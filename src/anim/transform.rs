//! Translation, rotation and scale.

use crate::error::{Result, ensure};
use glam::{Affine3A, Mat3, Mat4, Quat, Vec3, Vec4};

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

    /// The same transform as a matrix.
    pub fn to_mat4(&self) -> Mat4 {
        self.to_affine().into()
    }

    #[inline]
    pub(crate) fn to_affine(self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.translation.is_finite() && self.rotation.is_finite() && self.scale.is_finite()
    }

    /// With a unit rotation, if it is finite.
    pub(crate) fn checked(self) -> Result<Self> {
        ensure!(self.is_finite(), "the transform is not finite");
        Ok(Self { rotation: unit_rotation(self.rotation.into()), ..self })
    }

    /// Splits any affine matrix into a transform and, where it shears, a rotation to apply first.
    pub(crate) fn decompose(matrix: Mat4) -> (Self, Option<Quat>) {
        let mut axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|axis| axis.truncate());
        let inner = orthogonalize(&mut axes);
        // A turn can leave a collapsed axis as rounding noise, whose direction means nothing.
        let noise = inner.map_or(0.0, |_| 1e-6 * axes.iter().map(|axis| axis.length()).fold(0.0, f32::max));
        let units = axes.map(|axis| axis.try_normalize().filter(|_| axis.length() > noise));
        // Axes scaled to zero have no direction; any that completes the basis will do.
        let [x, y, z] = match units {
            [Some(x), Some(y), _] => [x, y, x.cross(y)],
            [None, Some(y), Some(z)] => [y.cross(z), y, z],
            [Some(x), None, Some(z)] => [x, z.cross(x), z],
            [None, None, None] => Vec3::AXES,
            _ => {
                let known = units.iter().position(Option::is_some).unwrap_or(0);
                let (along, across) =
                    (axes[known].normalize(), axes[known].normalize().any_orthonormal_vector());
                let mut basis = [along, across, along.cross(across)];
                basis.rotate_right(known);
                basis
            }
        };
        let transform = Self {
            translation: matrix.w_axis.truncate(),
            rotation: Quat::from_mat3(&Mat3::from_cols(x, y, z)).normalize(),
            scale: Vec3::new(axes[0].dot(x), axes[1].dot(y), axes[2].dot(z)),
        };
        (transform, inner)
    }
}

/// A zero quaternion, which exporters write and splines can pass through, means no rotation.
#[inline]
pub(crate) fn unit_rotation(value: Vec4) -> Quat {
    Quat::from_vec4(value.normalize_or(Vec4::W))
}

/// One-sided Jacobi: turns pairs of `axes` until all are orthogonal. Returns the turn's inverse.
fn orthogonalize(axes: &mut [Vec3; 3]) -> Option<Quat> {
    let mut turn = None;
    for (a, b, around) in [(0, 1, Vec3::Z), (1, 2, Vec3::X), (2, 0, Vec3::Y)].repeat(8) {
        let (u, v) = (axes[a], axes[b]);
        if u.dot(v).abs() > 2e-5 * u.length() * v.length() {
            // The smaller of the two angles: the larger swaps the axes, and one pair may never get its turn.
            let angle = 0.5 * (2.0 * u.dot(v) / (u.length_squared() - v.length_squared())).atan();
            let (sin, cos) = angle.sin_cos();
            (axes[a], axes[b]) = (u * cos + v * sin, v * cos - u * sin);
            turn = Some(turn.unwrap_or(Quat::IDENTITY) * Quat::from_axis_angle(around, angle));
        }
    }
    turn.map(Quat::inverse)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_affine_matrix_survives_decomposition() {
        let mut rng = fastrand::Rng::with_seed(1);
        for case in 0..2000 {
            let mut columns: [f32; 12] = std::array::from_fn(|_| rng.f32() * 4.0 - 2.0);
            (0..3).filter(|axis| case >> axis & 1 == 1).for_each(|axis| columns[axis * 3..][..3].fill(0.0));
            let matrix = Mat4::from(Affine3A::from_cols_array(&columns));
            let (outer, inner) = Transform::decompose(matrix);
            let rebuilt = outer.to_mat4() * Mat4::from_quat(inner.unwrap_or_default());
            assert!(rebuilt.abs_diff_eq(matrix, 5e-4), "{matrix} became {rebuilt}");
        }
    }
}
