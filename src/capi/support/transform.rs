//! Transforms and boxes, as C lays them out.

use crate::anim::Transform;
use crate::bounds::Aabb;
use crate::error::{Error, Result};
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
    pub(crate) fn from_transform(transform: &Transform) -> Self {
        Self {
            translation: transform.translation.to_array(),
            rotation: transform.rotation.to_array(),
            scale: transform.scale.to_array(),
        }
    }

    pub(crate) fn to_transform(&self) -> Transform {
        Transform {
            translation: Vec3::from_array(self.translation),
            rotation: Quat::from_array(self.rotation),
            scale: Vec3::from_array(self.scale),
        }
    }
}

/// A box along the axes.
#[repr(C)]
pub struct RiglAabb {
    min: [f32; 3],
    max: [f32; 3],
}

impl From<Aabb> for RiglAabb {
    fn from(bounds: Aabb) -> Self {
        Self { min: bounds.min.to_array(), max: bounds.max.to_array() }
    }
}

/// Reads a transform that must not be null.
pub(crate) fn read_transform(transform: Option<&RiglTransform>) -> Result<Transform> {
    transform.map(RiglTransform::to_transform).ok_or_else(|| Error::invalid("a transform is null"))
}
