//! MPEG-4's facial animation parameters (FAPs), and the rig that turns a frame of them into weights and rotations.

use crate::error::{Result, ensure};
use crate::handle::{ChannelId, JointId};
use glam::{EulerRot, Quat, Vec3};
use std::ops::RangeInclusive;

/// The FAP value at which its blend shape has weight 1, and so at which that shape's normals are exact.
pub(crate) const FAP_AT_FULL_WEIGHT: f32 = 128.0;
const FAP_COUNT: usize = 68;
/// The FAPs that take one value each. FAPs 1 and 2 select visemes and expressions instead.
pub(crate) const LOW_LEVEL_FAPS: RangeInclusive<u8> = 3..=FAP_COUNT as u8;
const VISEME_COUNT: usize = 14;
const EXPRESSION_COUNT: usize = 6;
/// The viseme blend, or the expression intensity, that stands for a weight of 1.
const FULL_INTENSITY: f32 = 63.0;
/// MPEG-4's angle unit, AU, in radians.
const ANGLE_UNIT: f32 = 1e-5;
/// How many FAP units make up one of the distances in [`FaceUnits`].
const UNITS_PER_DISTANCE: f32 = 1024.0;

/// The blend shapes and joints that FAPs drive in a model.
#[derive(Clone, Default)]
pub(crate) struct FaceRig {
    pub shapes: Vec<FapShape>,
    /// The blend shapes of each viseme from 1.
    pub visemes: [Vec<ChannelId>; VISEME_COUNT],
    /// The blend shapes of each expression from 1.
    pub expressions: [Vec<ChannelId>; EXPRESSION_COUNT],
    /// The head and the eyes, as far as they are bound.
    pub joints: Vec<FapJoint>,
    /// The model's own blend shapes and expressions that stand in for FAPs.
    pub mixes: Vec<Mix>,
}

/// One of the things that a frame of FAPs says.
#[derive(Clone, Copy)]
pub(crate) enum Signal {
    Fap(u8),
    Viseme(u8),
    /// One of MPEG-4's six expressions.
    Emotion(u8),
}

/// A weight that is the sum of some signals, each times its factor, and held from 0 to 1.
#[derive(Clone)]
pub(crate) struct Mix {
    pub channel: ChannelId,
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
            Signal::Emotion(number) => selected(faps.expressions, number),
        };
        self.terms.iter().map(|&(signal, factor)| value(signal) * factor).sum::<f32>().clamp(0.0, 1.0)
    }
}

/// The blend shape that holds all that one FAP does to vertices.
#[derive(Clone)]
pub(crate) struct FapShape {
    pub fap: u8,
    pub channel: ChannelId,
}

/// A joint that FAPs rotate.
#[derive(Clone)]
pub(crate) struct FapJoint {
    pub joint: JointId,
    /// The joint's rotation at rest, in model space.
    pub rest_rotation: Quat,
    pub driven_by: RotationFaps,
}

impl FaceRig {
    /// The weight of every blend shape that FAPs drive.
    pub fn weights(&self, faps: &Faps) -> impl Iterator<Item = (ChannelId, f32)> {
        let shapes =
            self.shapes.iter().map(|shape| (shape.channel, faps.value(shape.fap) / FAP_AT_FULL_WEIGHT));
        let visemes = selection_weights(&self.visemes, faps.visemes);
        let expressions = selection_weights(&self.expressions, faps.expressions);
        let mixes = self.mixes.iter().map(|mix| (mix.channel, mix.weight(faps)));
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
    morphs: &[Vec<ChannelId>],
    selections: [Selection; 2],
) -> impl Iterator<Item = (ChannelId, f32)> {
    morphs.iter().flat_map(move |namesakes| {
        // Two visemes may share their blend shapes.
        let shapes_of = |selection: &Selection| morphs.get(usize::from(selection.number).checked_sub(1)?);
        let matching = selections.iter().filter(|selection| shapes_of(selection) == Some(namesakes));
        let weight: f32 = matching.map(|selection| selection.weight).sum();
        namesakes.iter().map(move |&channel| (channel, weight))
    })
}

/// One frame of the 68 FAPs. They are numbered from 1, and all start at 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Faps {
    /// Indexed by FAP number; the first three are unused.
    values: [f32; FAP_COUNT + 1],
    visemes: [Selection; 2],
    expressions: [Selection; 2],
}

/// A viseme or an expression that a frame shows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Selection {
    /// Counts from 1; 0 selects nothing.
    pub number: u8,
    /// From 0 to 1.
    pub weight: f32,
}

/// The numbers of the FAPs that rotate one joint.
#[derive(Clone, Copy)]
pub(crate) struct RotationFaps {
    /// Turns to the left.
    yaw: u8,
    /// Turns down.
    pitch: u8,
    /// Tilts to the right.
    roll: Option<u8>,
}

impl RotationFaps {
    pub const HEAD: Self = Self { yaw: 49, pitch: 48, roll: Some(50) };

    pub const LEFT_EYE: Self = Self { yaw: 23, pitch: 25, roll: None };

    pub const RIGHT_EYE: Self = Self { yaw: 24, pitch: 26, roll: None };
}

impl Default for Faps {
    fn default() -> Self {
        Self { values: [0.0; FAP_COUNT + 1], visemes: Default::default(), expressions: Default::default() }
    }
}

impl Faps {
    /// Sets one of FAPs 3 to 68, in its own unit.
    pub fn set(&mut self, fap: u8, value: f32) -> Result<&mut Self> {
        ensure!(
            LOW_LEVEL_FAPS.contains(&fap) && value.is_finite(),
            "FAP {fap} cannot be {value}: FAPs 3 to 68 take finite values"
        );

        self.values[usize::from(fap)] = value;
        Ok(self)
    }

    /// Sets FAP 1: two visemes from 0 (none) to 14, and a `blend` from 0 (all the second) to 63 (all the
    /// first).
    pub fn set_visemes(&mut self, first: u8, second: u8, blend: f32) -> Result<&mut Self> {
        ensure!(
            usize::from(first.max(second)) <= VISEME_COUNT && is_intensity(blend),
            "visemes run from 0 to 14, and their blend from 0 to 63"
        );

        let weight = blend / FULL_INTENSITY;
        self.visemes =
            [Selection { number: first, weight }, Selection { number: second, weight: 1.0 - weight }];
        Ok(self)
    }

    /// Sets FAP 2: two expressions from 0 (none) to 6, each with an intensity from 0 to 63.
    pub fn set_expressions(&mut self, expressions: [(u8, f32); 2]) -> Result<&mut Self> {
        for (number, intensity) in expressions {
            ensure!(
                usize::from(number) <= EXPRESSION_COUNT && is_intensity(intensity),
                "expressions run from 0 to 6, and their intensities from 0 to 63"
            );
        }

        self.expressions =
            expressions.map(|(number, intensity)| Selection { number, weight: intensity / FULL_INTENSITY });
        Ok(self)
    }

    pub(super) fn value(&self, fap: u8) -> f32 {
        self.values[usize::from(fap)]
    }

    /// The rotation of the head or of an eye, in model space.
    pub(super) fn rotation(&self, faps: RotationFaps) -> Quat {
        let angle = |fap| self.value(fap) * ANGLE_UNIT;
        let roll = faps.roll.map_or(0.0, angle);
        Quat::from_euler(EulerRot::YXZ, angle(faps.yaw), angle(faps.pitch), roll)
    }
}

fn is_intensity(value: f32) -> bool {
    (0.0..=FULL_INTENSITY).contains(&value)
}

/// FAP frames over time, as a .fap file holds them.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FapAnimation {
    /// Each frame with its time in seconds.
    pub frames: Vec<(f32, Faps)>,
}

/// How one unit of a FAP moves a vertex that lies `from_control` away from its feature point.
/// +x is the face's left, +y up and +z forward. Head and eye rotations move no vertex.
pub(crate) fn displacement(fap: u8, units: &FaceUnits, from_control: Vec3) -> Vec3 {
    let (distance, direction) = match fap {
        3 | 4 | 8 | 9 | 51 | 55 | 56 => (units.mouth_nose, Vec3::NEG_Y),
        5 | 10..=13 | 18 | 44 | 46 | 52 | 57..=60 => (units.mouth_nose, Vec3::Y),
        14 | 16 | 17 => (units.mouth_nose, Vec3::Z),
        6 | 53 => (units.mouth_width, Vec3::X),
        7 | 15 | 43 | 54 => (units.mouth_width, Vec3::NEG_X),
        45 => (units.mouth_width, Vec3::Z),
        19 | 20 => (units.iris_diameter, Vec3::NEG_Y),
        21 | 22 => (units.iris_diameter, Vec3::Y),
        29 | 30 => (units.iris_diameter, from_control.with_z(0.0).normalize_or_zero()),
        27 | 28 => (units.eye_separation, Vec3::Z),
        37 | 40 => (units.eye_separation, Vec3::NEG_X),
        38 | 39 => (units.eye_separation, Vec3::X),
        31..=36 | 41 | 42 | 63 | 65 | 66 => (units.eye_nose, Vec3::Y),
        61 | 67 => (units.eye_nose, Vec3::X),
        62 | 64 | 68 => (units.eye_nose, Vec3::NEG_X),
        // The tongue rolls up about the control vertex, to first order.
        47 => return from_control.cross(Vec3::X) * ANGLE_UNIT,
        _ => return Vec3::ZERO,
    };
    direction * distance / UNITS_PER_DISTANCE
}

/// A face's own distances, in model units. A FAP's unit is one of them divided by 1,024.
/// Start from the default, in which all are 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FaceUnits {
    /// MNS0: from the mouth to the nose.
    pub mouth_nose: f32,
    /// MW0: the width of the mouth.
    pub mouth_width: f32,
    /// IRISD0: the diameter of the iris.
    pub iris_diameter: f32,
    /// ES0: from eye to eye.
    pub eye_separation: f32,
    /// ENS0: from the eyes to the nose.
    pub eye_nose: f32,
}
