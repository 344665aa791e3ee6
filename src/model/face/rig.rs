//! Turns a frame of FAPs into blend-shape weights and joint rotations.

use super::faps::{AU, Faps};
use crate::handle::{JointId, MorphId};
use glam::{EulerRot, Quat};

/// The FAP value at which a shape has weight 1, and so at which its normals are exact.
pub(super) const FULL_SHAPE: f32 = 128.0;

/// What FAPs drive in a model.
#[derive(Clone, Default)]
pub(crate) struct FaceRig {
    pub(super) shapes: Vec<(u8, MorphId)>,
    pub(super) visemes: [Option<MorphId>; 14],
    pub(super) expressions: [Option<MorphId>; 6],
    /// The head and the eyes, each with its model-space rotation at rest.
    pub(super) joints: [Option<(JointId, Quat)>; 3],
}

impl FaceRig {
    pub fn weights(&self, faps: &Faps) -> impl Iterator<Item = (MorphId, f32)> {
        fn selected(
            morphs: &[Option<MorphId>],
            chosen: [(u8, f32); 2],
        ) -> impl Iterator<Item = (MorphId, f32)> {
            let weight = move |number: u8| {
                chosen.iter().filter(|choice| choice.0 == number).map(|choice| choice.1).sum()
            };
            morphs.iter().zip(1..).filter_map(move |(morph, number)| Some(((*morph)?, weight(number))))
        }
        let shapes =
            self.shapes.iter().map(|&(fap, morph)| (morph, faps.values[usize::from(fap)] / FULL_SHAPE));
        shapes
            .chain(selected(&self.visemes, faps.visemes))
            .chain(selected(&self.expressions, faps.expressions))
    }

    /// Rotations in each joint's own space.
    pub fn turns(&self, faps: &Faps) -> impl Iterator<Item = (JointId, Quat)> {
        // Yaw to the left, pitch down and roll to the right; FAP 0 is always 0.
        let numbers = [[49, 48, 50], [23, 25, 0], [24, 26, 0]];
        self.joints.iter().zip(numbers).filter_map(|(joint, numbers)| {
            let ((joint, rest), [yaw, pitch, roll]) = ((*joint)?, numbers.map(|fap| faps.values[fap] * AU));
            Some((joint, rest.inverse() * Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll) * rest))
        })
    }
}
