//! The light of the built-in shading.

use glam::Vec3;

/// A sun, a sky over a ground, and a few point lights.
///
/// Colours are linear, and are what a white matt surface that faces the light shows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lighting {
    /// The world-space direction towards the sun.
    pub sun_direction: Vec3,
    /// The sun's colour.
    pub sun: Vec3,
    /// The light from above (+y).
    pub sky: Vec3,
    /// The light from below.
    pub ground: Vec3,
    /// At most 8; drawing with more is an error. Lambert shading ignores them.
    pub points: Vec<PointLight>,
}

impl Default for Lighting {
    fn default() -> Self {
        Self {
            sun_direction: Vec3::new(0.36, 0.8, 0.48),
            sun: Vec3::new(0.8, 0.77, 0.72),
            sky: Vec3::new(0.42, 0.46, 0.53),
            ground: Vec3::new(0.17, 0.15, 0.13),
            points: Vec::new(),
        }
    }
}

/// A light that falls off with the square of the distance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PointLight {
    /// In world space.
    pub position: Vec3,
    /// The colour at a distance of 1.
    pub color: Vec3,
}

impl PointLight {
    /// A light at `position`.
    pub fn new(position: Vec3, color: Vec3) -> Self {
        Self { position, color }
    }
}
