//! Unity's conventions, which VRM 0.x keeps.

use crate::import::srgb::srgb_to_linear;
use glam::{Vec2, Vec3, Vec4};
use serde::Deserialize;

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub(super) struct UnityVector {
    x: f32,
    y: f32,
    z: f32,
}

impl UnityVector {
    /// Unity's axes are left-handed, and an exporter mirrors z in all but these vectors.
    pub fn to_gltf(self) -> Vec3 {
        Vec3::new(self.x, self.y, -self.z)
    }
}

pub(in crate::import::gltf) struct UvTransform {
    pub offset: Vec2,
    pub scale: Vec2,
}

impl UvTransform {
    /// Unity's v runs upwards.
    pub fn from_unity(offset: Vec2, scale: Vec2) -> Self {
        Self { offset: offset.with_y(1.0 - scale.y - offset.y), scale }
    }
}

/// Decodes an sRGB colour, and leaves its alpha.
pub(in crate::import::gltf) fn linear_color(color: Vec4) -> Vec4 {
    color.truncate().map(srgb_to_linear).extend(color.w)
}
