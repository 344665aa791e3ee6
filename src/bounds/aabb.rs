//! Axis-aligned boxes.

use glam::{Affine3A, BVec3, Vec3, Vec3A};

/// A bound on the relative error that a chain of transforms leaves in a coordinate.
pub(crate) const ROUNDING: f32 = 8e-6;

/// An axis-aligned box. It is empty when `min` exceeds `max`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Aabb {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Aabb {
    /// The box that holds nothing.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The smallest box around `points`.
    pub fn from_points(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::including)
    }

    /// Whether the box holds nothing.
    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// Whether `point` is inside the box or on its surface.
    pub fn contains(&self, point: Vec3) -> bool {
        self.min.cmple(point).all() && point.cmple(self.max).all()
    }

    /// The middle of the box.
    pub fn center(&self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    /// The distance from `min` to `max`; 0 for an empty box.
    pub fn diagonal(&self) -> f32 {
        if self.is_empty() { 0.0 } else { self.min.distance(self.max) }
    }

    pub(crate) fn half_extent(&self) -> Vec3 {
        (self.max - self.min) * 0.5
    }

    /// The eight corners. Bits 0, 1 and 2 of a corner's index say whether it lies at `max` in x, y and z.
    pub(crate) fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|bits| {
            let is_high = BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0);
            Vec3::select(is_high, self.max, self.min)
        })
    }

    /// How far from the origin the box reaches after `transform`; 0 for an empty box.
    pub(crate) fn radius_after(&self, transform: &Affine3A) -> f32 {
        let distances = self.corners().map(|corner| transform.transform_point3(corner).length());
        if self.is_empty() { 0.0 } else { distances.into_iter().fold(0.0, f32::max) }
    }

    pub(crate) fn including(self, point: Vec3) -> Self {
        self.union(Self { min: point, max: point })
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub(crate) fn padded(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Grown by the rounding that separates a box's arithmetic from a vertex's.
    #[inline]
    pub(crate) fn with_slack(self) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        self.padded(ROUNDING * self.farthest_corner().max_element())
    }

    /// The largest distance from the origin along each axis.
    #[inline]
    pub(crate) fn farthest_corner(&self) -> Vec3 {
        self.min.abs().max(self.max.abs())
    }

    /// The box around this one after `transform`.
    #[inline]
    pub(crate) fn transformed(&self, transform: &Affine3A) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        let center = transform.transform_point3a(self.center().into());
        let half = transform.matrix3.abs() * Vec3A::from(self.half_extent());
        Self { min: (center - half).into(), max: (center + half).into() }
    }
}
