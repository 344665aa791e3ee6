//! Turns a frame of FAPs into blend-shape weights and joint rotations.

use super::faps::{EXPRESSION_COUNT, Faps, RotationFaps, Selection, VISEME_COUNT};
use crate::handle::{JointId, MorphId};
use glam::Quat;

/// The FAP value at which its blend shape has weight 1, and so at which that shape's normals are exact.
pub(super) const FAP_AT_FULL_WEIGHT: f32 = 128.0;

/// The blend shapes and joints that FAPs drive in a model.
#[derive(Clone, Default)]
pub(crate) struct FaceRig {
    pub(super) shapes: Vec<FapShape>,
    /// The blend shapes of each viseme from 1.
    pub(super) visemes: [Vec<MorphId>; VISEME_COUNT],
    /// The blend shapes of each expression from 1.
    pub(super) expressions: [Vec<MorphId>; EXPRESSION_COUNT],
    /// The head and the eyes, as far as they are bound.
    pub(super) joints: Vec<FapJoint>,
}

/// The blend shape that holds all that one FAP does to vertices.
#[derive(Clone)]
pub(super) struct FapShape {
    pub fap: u8,
    pub morph: MorphId,
}

/// A joint that FAPs rotate.
#[derive(Clone)]
pub(super) struct FapJoint {
    pub joint: JointId,
    /// The joint's rotation at rest, in model space.
    pub rest_rotation: Quat,
    pub driven_by: RotationFaps,
}

impl FaceRig {
    /// The weight of every blend shape that FAPs drive.
    pub fn weights(&self, faps: &Faps) -> impl Iterator<Item = (MorphId, f32)> {
        let shapes =
            self.shapes.iter().map(|shape| (shape.morph, faps.value(shape.fap) / FAP_AT_FULL_WEIGHT));
        let visemes = selection_weights(&self.visemes, faps.visemes);
        let expressions = selection_weights(&self.expressions, faps.expressions);
        shapes.chain(visemes).chain(expressions)
    }

    /// The rotation of every joint that FAPs drive, in that joint's own space.
    pub fn rotations(&self, faps: &Faps) -> impl Iterator<Item = (JointId, Quat)> {
        self.joints.iter().map(|&FapJoint { joint, rest_rotation, driven_by }| {
            let in_model_space = faps.rotation(driven_by);
            (joint, rest_rotation.inverse() * in_model_space * rest_rotation)
        })
    }
}

/// The weight of each viseme's or each expression's blend shape, which is 0 unless it is selected.
fn selection_weights(
    morphs: &[Vec<MorphId>],
    selections: [Selection; 2],
) -> impl Iterator<Item = (MorphId, f32)> {
    morphs.iter().flat_map(move |namesakes| {
        // Two visemes may share their blend shapes.
        let shapes_of = |selection: &Selection| morphs.get(usize::from(selection.number).checked_sub(1)?);
        let matching = selections.iter().filter(|selection| shapes_of(selection) == Some(namesakes));
        let weight: f32 = matching.map(|selection| selection.weight).sum();
        namesakes.iter().map(move |&morph| (morph, weight))
    })
}
