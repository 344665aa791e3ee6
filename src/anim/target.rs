//! The properties that a clip can animate.

use super::skeleton::Pose;
use super::transform::{Transform, unit_rotation};
use crate::handle::{JointId, MorphId};
use glam::Vec4;

/// A property of a [`Pose`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    Translation(JointId),
    Rotation(JointId),
    Scale(JointId),
    Morph(MorphId),
}

impl Target {
    /// How many floats make one value.
    #[inline]
    pub fn width(self) -> usize {
        match self {
            Self::Translation(_) | Self::Scale(_) => 3,
            Self::Rotation(_) => 4,
            Self::Morph(_) => 1,
        }
    }

    #[inline]
    pub fn joint(self) -> Option<JointId> {
        match self {
            Self::Translation(joint) | Self::Rotation(joint) | Self::Scale(joint) => Some(joint),
            Self::Morph(_) => None,
        }
    }

    /// By how much an exporter's rounding may have changed a value of this property.
    pub fn rounding(self, value: Vec4) -> f32 {
        // Exporters that bake through matrices leave rotations and scales some units off in their sixth digit. A
        // translation gets less room, since a long one may place a small model far from the origin.
        let share = if matches!(self, Self::Rotation(_) | Self::Scale(_)) { 1e-5 } else { 1e-6 };
        share * value.abs().max_element()
    }

    /// The property's value, padded with zeros.
    pub fn read(self, pose: &Pose) -> Vec4 {
        match self {
            Self::Translation(joint) => pose.joints[joint.index()].translation.extend(0.0),
            Self::Rotation(joint) => pose.joints[joint.index()].rotation.into(),
            Self::Scale(joint) => pose.joints[joint.index()].scale.extend(0.0),
            Self::Morph(morph) => Vec4::X * pose.morph_weights[morph.index()],
        }
    }

    /// Sets the property from the first [`width`](Self::width) floats of `value`.
    #[inline]
    pub fn write(self, value: Vec4, pose: &mut Pose) {
        match self {
            Self::Translation(joint) | Self::Rotation(joint) | Self::Scale(joint) => {
                self.write_to_joint(value, &mut pose.joints[joint.index()]);
            }
            Self::Morph(morph) => pose.morph_weights[morph.index()] = value.x,
        }
    }

    /// Writes a value to the transform of the target's joint.
    #[inline]
    pub fn write_to_joint(self, value: Vec4, local: &mut Transform) {
        match self {
            Self::Translation(_) => local.translation = value.truncate(),
            Self::Rotation(_) => local.rotation = unit_rotation(value),
            Self::Scale(_) => local.scale = value.truncate(),
            Self::Morph(_) => {}
        }
    }
}
