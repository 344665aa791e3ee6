//! Bounding spheres, and how much a transform can grow one.

use super::aabb::{Aabb, ROUNDING};
use glam::{Affine3A, Vec3};

/// A sphere. A negative radius holds nothing, and an infinite one everything.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sphere {
    pub center: Vec3,
    pub radius: f32,
}

impl Sphere {
    pub const EMPTY: Self = Self { center: Vec3::ZERO, radius: f32::NEG_INFINITY };

    pub const EVERYTHING: Self = Self { center: Vec3::ZERO, radius: f32::INFINITY };

    /// A sphere that holds everything if its arithmetic has overflowed.
    #[inline]
    pub fn new(center: Vec3, radius: f32) -> Self {
        if center.is_finite() && !radius.is_nan() { Self { center, radius } } else { Self::EVERYTHING }
    }

    #[inline]
    pub fn around(bounds: &Aabb) -> Self {
        if bounds.is_empty() {
            Self::EMPTY
        } else {
            Self::new(bounds.center(), bounds.half_extent().length())
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.radius < 0.0
    }

    /// A sphere around this one after `transform`, whose [`stretch`] is given.
    #[inline]
    pub fn transformed(&self, transform: &Affine3A, stretch: f32) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        Self::new(transform.transform_point3(self.center), self.radius * stretch).with_slack()
    }

    /// Grown by the rounding that separates a sphere's arithmetic from a vertex's.
    #[inline]
    pub fn with_slack(self) -> Self {
        let farthest = self.center.abs().element_sum() + self.radius;
        Self { radius: self.radius + ROUNDING * farthest, ..self }
    }
}

/// A factor by which `transform` lengthens no direction. It is exact unless the transform shears.
#[inline]
pub(crate) fn stretch(transform: &Affine3A) -> f32 {
    // The largest eigenvalue of MᵀM is at most its largest sum of magnitudes in a row (Gershgorin).
    let products = (transform.matrix3.transpose() * transform.matrix3).abs();
    (products.x_axis + products.y_axis + products.z_axis).max_element().sqrt()
}
