//! Dual-quaternion skinning (Kavan and others, 2008) from a palette of matrices, as `rigl/dual_skin.glsl` does it.
//!
//! Each bone is split into a stretch and a rigid motion. The stretches blend linearly and apply first.

use super::influence::Influence;
use crate::anim::rotation_of;
use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A, Vec4};

/// How one vertex mixes dual-quaternion skinning with linear.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct DualBlend {
    /// From 0, which is linear, to 1.
    pub share: f32,
    /// How far the vertex may get from where linear skinning puts it, in its own units.
    ///
    /// Each bone's box holds a ball of this radius around the vertex. The posed boxes together then hold the weighted
    /// mean of those balls, which is a ball around the linear result, and the vertex is kept within that.
    pub margin: f32,
}

impl DualBlend {
    /// The skinning matrix of a vertex at `position`, given its `linear` one.
    pub fn mix(
        self,
        linear: Affine3A,
        influences: &[Influence],
        palette: &[Affine3A],
        position: Vec3,
    ) -> Affine3A {
        let dual = blend_dual(influences, palette);
        let deviation = dual.transform_point3(position).distance(linear.transform_point3(position));
        let allowed = self.margin * mean_least_stretch(influences, palette);
        let share = if self.share * deviation > allowed { allowed / deviation } else { self.share };
        Affine3A {
            matrix3: linear.matrix3 * (1.0 - share) + dual.matrix3 * share,
            translation: linear.translation.lerp(dual.translation, share),
        }
    }
}

/// The skinning matrix by dual quaternions alone. Each takes the sign that is nearer to the first.
pub(crate) fn blend_dual(influences: &[Influence], palette: &[Affine3A]) -> Affine3A {
    let mut first = None;
    let mut real = Vec4::ZERO;
    let mut dual = Vec4::ZERO;
    let mut stretch = Mat3A::ZERO;
    for &Influence { bone, weight } in influences {
        let matrix = &palette[bone as usize];
        let rotation = rotation_of(&matrix.matrix3);
        let reference = *first.get_or_insert(rotation);
        let signed_weight = if rotation.dot(reference) < 0.0 { -weight } else { weight };

        real += Vec4::from(rotation) * signed_weight;
        dual += quaternion_product(matrix.translation.extend(0.0), rotation.into()) * signed_weight;
        stretch += Mat3A::from_quat(rotation).transpose() * matrix.matrix3 * weight;
    }

    let length = real.length();
    let rotation = Quat::from_vec4(real / length);
    let translation = quaternion_product(dual / length, rotation.conjugate().into());
    Affine3A { matrix3: Mat3A::from_quat(rotation) * stretch, translation: Vec3A::from_vec4(translation) }
}

/// The weighted mean of a bound on how much each bone shrinks any direction, by Gershgorin's circles.
pub(crate) fn mean_least_stretch(influences: &[Influence], palette: &[Affine3A]) -> f32 {
    let least_stretch = |matrix: &Mat3A| {
        let products = matrix.transpose() * *matrix;
        let diagonal = Vec3A::new(products.x_axis.x, products.y_axis.y, products.z_axis.z);
        let row_sums = products.x_axis.abs() + products.y_axis.abs() + products.z_axis.abs();
        (2.0 * diagonal - row_sums).min_element().max(0.0).sqrt()
    };
    influences
        .iter()
        .map(|influence| influence.weight * least_stretch(&palette[influence.bone as usize].matrix3))
        .sum()
}

/// The product of quaternions of any length.
fn quaternion_product(a: Vec4, b: Vec4) -> Vec4 {
    (Quat::from_vec4(a) * Quat::from_vec4(b)).into()
}
