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
    /// The model's own blend shapes and expressions that stand in for FAPs.
    pub(super) mixes: Vec<Mix>,
}

/// One of the things that a frame of FAPs says.
#[derive(Clone, Copy)]
pub(super) enum Signal {
    Fap(u8),
    Viseme(u8),
    Expression(u8),
}

/// A weight that is the sum of some signals, each times its factor, and held from 0 to 1.
#[derive(Clone)]
pub(super) struct Mix {
    pub morph: MorphId,
    pub terms: Vec<(Signal, f32)>,
}

impl Mix {
    fn weight(&self, faps: &Faps) -> f32 {
        let selected = |selections: [Selection; 2], number: u8| -> f32 {
            selections
                .iter()
                .filter(|selection| selection.number == number)
                .map(|selection| selection.weight)
                .sum()
        };
        let value = |signal: Signal| match signal {
            Signal::Fap(fap) => faps.value(fap),
            Signal::Viseme(number) => selected(faps.visemes, number),
            Signal::Expression(number) => selected(faps.expressions, number),
        };
        self.terms.iter().map(|&(signal, factor)| value(signal) * factor).sum::<f32>().clamp(0.0, 1.0)
    }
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
        let mixes = self.mixes.iter().map(|mix| (mix.morph, mix.weight(faps)));
        shapes.chain(visemes).chain(expressions).chain(mixes)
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
