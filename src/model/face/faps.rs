//! The 68 facial animation parameters, and what each one means.

use super::definition::FaceUnits;
use crate::error::{Result, ensure};
use glam::{EulerRot, Quat, Vec3};
use std::ops::RangeInclusive;

const FAP_COUNT: usize = 68;

/// The FAPs that take one value each. FAPs 1 and 2 select visemes and expressions instead.
pub(super) const LOW_LEVEL_FAPS: RangeInclusive<u8> = 3..=FAP_COUNT as u8;

pub(super) const VISEME_COUNT: usize = 14;
pub(super) const EXPRESSION_COUNT: usize = 6;

/// The viseme blend, or the expression intensity, that stands for a weight of 1.
const FULL_INTENSITY: f32 = 63.0;

/// MPEG-4's angle unit, AU, in radians.
const ANGLE_UNIT: f32 = 1e-5;

/// How many FAP units make up one of the distances in [`FaceUnits`].
const UNITS_PER_DISTANCE: f32 = 1024.0;

/// One frame of the 68 FAPs. They are numbered from 1, and all start at 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Faps {
    /// Indexed by FAP number; the first three are unused.
    values: [f32; FAP_COUNT + 1],
    pub(super) visemes: [Selection; 2],
    pub(super) expressions: [Selection; 2],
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
pub(super) struct RotationFaps {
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
pub(super) fn displacement(fap: u8, units: &FaceUnits, from_control: Vec3) -> Vec3 {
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
