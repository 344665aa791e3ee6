//! The 68 facial animation parameters, and what each one means.

use super::definition::FaceUnits;
use crate::error::{Result, ensure};
use glam::Vec3;

/// The angle unit, in radians.
pub(crate) const AU: f32 = 1e-5;

/// One frame of the 68 FAPs. They are numbered from 1, and all start at 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Faps {
    /// By number; the first three are unused.
    pub(crate) values: [f32; 69],
    /// Two visemes and two expressions, each by its number and with its weight.
    pub(crate) visemes: [(u8, f32); 2],
    pub(crate) expressions: [(u8, f32); 2],
}

impl Default for Faps {
    fn default() -> Self {
        Self { values: [0.0; 69], visemes: Default::default(), expressions: Default::default() }
    }
}

impl Faps {
    /// Sets one of FAPs 3 to 68, in its own unit.
    pub fn set(&mut self, fap: u8, value: f32) -> Result<&mut Self> {
        ensure!(
            (3..=68).contains(&fap) && value.is_finite(),
            "FAP {fap} cannot be {value}: FAPs 3 to 68 take finite values"
        );
        self.values[usize::from(fap)] = value;
        Ok(self)
    }

    /// Sets FAP 1: two visemes from 0 (none) to 14, and a `blend` from 0 (all the second) to 63 (all the
    /// first).
    pub fn set_visemes(&mut self, first: u8, second: u8, blend: f32) -> Result<&mut Self> {
        ensure!(
            first.max(second) <= 14 && (0.0..=63.0).contains(&blend),
            "visemes run from 0 to 14, and their blend from 0 to 63"
        );
        self.visemes = [(first, blend / 63.0), (second, 1.0 - blend / 63.0)];
        Ok(self)
    }

    /// Sets FAP 2: two expressions from 0 (none) to 6, each with an intensity from 0 to 63.
    pub fn set_expressions(&mut self, expressions: [(u8, f32); 2]) -> Result<&mut Self> {
        let valid =
            expressions.iter().all(|(number, intensity)| *number <= 6 && (0.0..=63.0).contains(intensity));
        ensure!(valid, "expressions run from 0 to 6, and their intensities from 0 to 63");
        self.expressions = expressions.map(|(number, intensity)| (number, intensity / 63.0));
        Ok(self)
    }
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
        47 => return from_control.cross(Vec3::X) * AU,
        _ => return Vec3::ZERO,
    };
    direction * distance / 1024.0
}
