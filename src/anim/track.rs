//! The keys of one animated property as they were authored, and trimming them.

use super::channel::Channel;
use super::skeleton::Target;
use super::transform::unit_rotation;
use crate::error::{Result, ensure};
use glam::Vec4;
use std::ops::Range;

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
pub(crate) struct Track<C = Channel> {
    pub target: Target<C>,
    pub interpolation: Interpolation,
    /// Each key's time in seconds, never decreasing.
    pub times: Vec<f32>,
    /// Floats past the target's width are zero.
    pub values: Vec<Vec4>,
}

impl<C: Copy> Track<C> {
    pub fn with_target<D>(self, target: Target<D>) -> Track<D> {
        Track { target, interpolation: self.interpolation, times: self.times, values: self.values }
    }

    pub fn is_finite(&self) -> bool {
        self.times.iter().all(|time| time.is_finite()) && self.values.iter().all(|value| value.is_finite())
    }

    pub fn validate(&self) -> Result<()> {
        let key_count = self.times.len();
        ensure!(key_count > 0, "it has no keys");

        let found = self.values.len();
        let needed = key_count * self.interpolation.values_per_key();
        ensure!(found == needed, "{key_count} key times need {needed} values, but there are {found}");

        ensure!(self.times.iter().all(|time| time.is_finite()), "a key time is not finite");
        ensure!(self.values.iter().all(|value| value.is_finite()), "a key value is not finite");

        for key in 1..key_count {
            let previous = self.times[key - 1];
            let time = self.times[key];
            ensure!(previous <= time, "time runs backwards at key {key}: {time} after {previous}");
        }
        Ok(())
    }

    /// Makes rotation keys unit length, each in the same hemisphere as the one before it.
    pub fn align_rotations(&mut self) {
        let is_rotation = matches!(self.target, Target::Rotation(_));
        if !is_rotation || self.interpolation == Interpolation::Cubic {
            return;
        }

        let mut previous = Vec4::W;
        for value in &mut self.values {
            let unit = Vec4::from(unit_rotation(*value));
            *value = if unit.dot(previous) < 0.0 { -unit } else { unit };
            previous = *value;
        }
    }

    /// The lowest and the highest of each number among its values.
    pub fn extremes(&self) -> [Vec4; 2] {
        let widen = |[lowest, highest]: [Vec4; 2], &value| [lowest.min(value), highest.max(value)];
        self.values.iter().fold([Vec4::INFINITY, Vec4::NEG_INFINITY], widen)
    }

    /// How far an aligned track gets from `at_rest`, and from the middle of its own values.
    pub fn distances_from_still(&self, at_rest: Vec4) -> [f32; 2] {
        if self.interpolation == Interpolation::Cubic {
            return [f32::INFINITY; 2];
        }
        let [lowest, highest] = self.extremes();
        let distance = |value: Vec4| (highest - value).max(value - lowest).length();
        let is_rotation = matches!(self.target, Target::Rotation(_));
        let from_rest = distance(at_rest).min(if is_rotation { distance(-at_rest) } else { f32::INFINITY });
        [from_rest, distance(lowest.midpoint(highest))]
    }

    /// A value that an aligned track never leaves by more than `tolerance`: `at_rest`, if that is one. A rig with no
    /// tolerance allows for an exporter's rounding.
    pub fn still_value(&self, at_rest: Vec4, tolerance: f32) -> Option<Vec4> {
        if self.interpolation == Interpolation::Cubic || tolerance == 0.0 {
            return self.constant();
        }
        match self.distances_from_still(at_rest).map(|distance| distance <= tolerance) {
            [true, _] => Some(at_rest),
            [_, true] => {
                let [lowest, highest] = self.extremes();
                Some(lowest.midpoint(highest))
            }
            _ => None,
        }
    }

    /// The track's one value, if it never leaves it by more than an exporter's rounding.
    fn constant(&self) -> Option<Vec4> {
        // A cubic key's value lies between its two tangents, which are zero in a constant track.
        let values_per_key = self.interpolation.values_per_key();
        let value_slot = values_per_key / 2;
        let first = self.values[value_slot];
        if self.times.len() == 1 {
            return Some(first);
        }

        let tolerance = self.target.rounding(first);
        for (index, value) in self.values.iter().enumerate() {
            let is_tangent = index % values_per_key != value_slot;
            let expected = if is_tangent { Vec4::ZERO } else { first };
            if !value.abs_diff_eq(expected, tolerance) {
                return None;
            }
        }
        Some(first)
    }

    /// The part of a valid track within `range`, moved to start at 0.
    pub fn trimmed(&self, range: &Range<f32>) -> Self {
        let first_inner = self.times.partition_point(|&time| time <= range.start);
        let end_of_inner = self.times.partition_point(|&time| time <= range.end);
        let mut keys = vec![self.key_at(range.start)];
        keys.extend((first_inner..end_of_inner).map(|index| self.key(index)));
        if keys[keys.len() - 1].time < range.end {
            keys.push(self.key_at(range.end));
        }

        let mut trimmed = Self { times: Vec::new(), values: Vec::new(), ..*self };
        for Key { time, in_tangent, value, out_tangent } in keys {
            trimmed.times.push(time - range.start);
            match self.interpolation {
                Interpolation::Cubic => trimmed.values.extend([in_tangent, value, out_tangent]),
                Interpolation::Linear | Interpolation::Step => trimmed.values.push(value),
            }
        }
        trimmed
    }

    /// A track stands still outside its keys, so the tangents that point there are zero.
    fn key(&self, index: usize) -> Key {
        let time = self.times[index];
        if self.interpolation != Interpolation::Cubic {
            return Key { time, in_tangent: Vec4::ZERO, value: self.values[index], out_tangent: Vec4::ZERO };
        }
        let [in_tangent, value, out_tangent] = self.values.as_chunks().0[index];
        Key {
            time,
            in_tangent: if index > 0 { in_tangent } else { Vec4::ZERO },
            value,
            out_tangent: if index + 1 < self.times.len() { out_tangent } else { Vec4::ZERO },
        }
    }

    /// A key that lies on the track.
    fn key_at(&self, time: f32) -> Key {
        let next = self.times.partition_point(|&key| key <= time);
        let before = self.key(next.saturating_sub(1));
        let held = Key { time, in_tangent: Vec4::ZERO, value: before.value, out_tangent: Vec4::ZERO };
        if next == 0 || next == self.times.len() {
            return held;
        }

        let after = self.key(next);
        let fraction = (time - before.time) / (after.time - before.time);
        match (self.interpolation, self.target) {
            (Interpolation::Step, _) => held,
            (Interpolation::Linear, Target::Rotation(_)) => Key {
                value: unit_rotation(before.value).slerp(unit_rotation(after.value), fraction).into(),
                ..held
            },
            (Interpolation::Linear, _) => Key { value: before.value.lerp(after.value, fraction), ..held },
            (Interpolation::Cubic, _) => Key { time, ..split_spline(before, after, fraction) },
        }
    }
}

/// A key. Only a spline uses the tangents.
#[derive(Clone, Copy)]
struct Key {
    time: f32,
    in_tangent: Vec4,
    value: Vec4,
    out_tangent: Vec4,
}

/// The value and the slope of a spline between two keys, by de Casteljau's construction.
fn split_spline(before: Key, after: Key, fraction: f32) -> Key {
    let third = (after.time - before.time) / 3.0;
    let leaving = before.value + before.out_tangent * third;
    let arriving = after.value - after.in_tangent * third;

    let middle = leaving.lerp(arriving, fraction);
    let near = before.value.lerp(leaving, fraction).lerp(middle, fraction);
    let far = middle.lerp(arriving.lerp(after.value, fraction), fraction);
    let slope = (far - near) / third;
    Key { in_tangent: slope, value: near.lerp(far, fraction), out_tangent: slope, ..before }
}
