//! A joint's transform, as C lays it out.

use crate::anim::Transform;
use glam::{Quat, Vec3};

/// A joint relative to its parent.
#[repr(C)]
#[derive(Debug)]
pub struct RiglTransform {
    translation: [f32; 3],
    /// A unit quaternion: x, y, z, w.
    rotation: [f32; 4],
    scale: [f32; 3],
}

impl RiglTransform {
    pub(super) fn from_transform(transform: &Transform) -> Self {
        Self {
            translation: transform.translation.to_array(),
            rotation: transform.rotation.to_array(),
            scale: transform.scale.to_array(),
        }
    }

    pub(super) fn to_transform(&self) -> Transform {
        Transform {
            translation: Vec3::from_array(self.translation),
            rotation: Quat::from_array(self.rotation),
            scale: Vec3::from_array(self.scale),
        }
    }
}
