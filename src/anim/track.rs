//! The keys of one animated property, as authored.

use super::target::Target;
use super::transform::unit_rotation;
use crate::error::{Result, ensure};
use glam::{Quat, Vec4};

/// The widest angle between neighbouring quaternions. Up to here a normalised straight line stays
/// within 4e-5 rad of slerp, so sampling needs no trigonometry.
const WIDEST_ARC: f32 = 0.1;

/// How a track moves between its keys, as in glTF.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Interpolation {
    /// Holds each key until the next.
    Step,
    /// Straight lines; rotations take the shorter arc at constant speed.
    #[default]
    Linear,
    /// A Hermite spline. Each key has three values: in-tangent, value and out-tangent.
    Cubic,
}

impl Interpolation {
    pub(crate) fn values_per_key(self) -> usize {
        if self == Self::Cubic { 3 } else { 1 }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Track {
    pub target: Target,
    pub interpolation: Interpolation,
    pub times: Vec<f32>,
    /// Floats past the target's width are zero.
    pub values: Vec<Vec4>,
}

impl Track {
    /// The largest result of [`steps_needed`](Self::steps_needed).
    pub const MOST_STEPS: usize = (std::f32::consts::FRAC_PI_2 / WIDEST_ARC) as usize + 1;

    /// Into how many parts the line between two keys must be cut to respect [`WIDEST_ARC`].
    pub fn steps_needed(&self, from: usize, to: usize) -> usize {
        let Target::Rotation(_) = self.target else { return 1 };
        let cosine = unit_rotation(self.values[from]).dot(unit_rotation(self.values[to])).abs();
        ((cosine.min(1.0).acos() / WIDEST_ARC).ceil() as usize).max(1)
    }

    pub fn validate(&self) -> Result<()> {
        ensure!(!self.times.is_empty(), "it has no keys");
        let (found, needed) = (self.values.len(), self.times.len() * self.interpolation.values_per_key());
        ensure!(
            found == needed,
            "{} key times need {needed} values, but there are {found}",
            self.times.len()
        );
        ensure!(self.times.iter().all(|time| time.is_finite()), "a key time is not finite");
        ensure!(self.values.iter().all(|value| value.is_finite()), "a key value is not finite");
        for (key, pair) in self.times.windows(2).enumerate() {
            ensure!(
                pair[0] <= pair[1],
                "time runs backwards at key {}: {} after {}",
                key + 1,
                pair[1],
                pair[0]
            );
        }
        Ok(())
    }

    /// Makes rotation keys unit length, each on the same side as the one before it.
    pub fn align_rotations(&mut self) {
        if matches!(self.target, Target::Rotation(_)) && self.interpolation != Interpolation::Cubic {
            let mut previous = Vec4::W;
            for value in &mut self.values {
                let unit = Vec4::from(unit_rotation(*value));
                *value = if unit.dot(previous) < 0.0 { -unit } else { unit };
                previous = *value;
            }
        }
    }

    /// The track's one value, if it never leaves it by more than an exporter's rounding.
    pub fn constant(&self) -> Option<Vec4> {
        let stride = self.interpolation.values_per_key();
        let first = self.values[stride / 2];
        let tolerance = self.target.rounding(first);
        let expected = |index: usize| if index % stride == stride / 2 { first } else { Vec4::ZERO };
        let still =
            self.values.iter().enumerate().all(|(i, value)| value.abs_diff_eq(expected(i), tolerance));
        (still || self.times.len() == 1).then_some(first)
    }

    /// The value `fraction` of the way from key `from` to key `to` of a linear track.
    pub fn between(&self, from: usize, to: usize, fraction: f32) -> Vec4 {
        let (a, b) = (self.values[from], self.values[to]);
        match self.target {
            Target::Rotation(_) if fraction > 0.0 => {
                Quat::from_vec4(a).slerp(Quat::from_vec4(b), fraction).into()
            }
            _ => a.lerp(b, fraction),
        }
    }
}
