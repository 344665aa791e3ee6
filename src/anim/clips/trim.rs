//! Cuts a range out of a track, and leaves its motion there as it was.

use super::track::{Interpolation, Track};
use crate::anim::target::Target;
use crate::anim::transform::unit_rotation;
use glam::Vec4;
use std::ops::Range;

/// A key. Only a spline uses the tangents.
#[derive(Clone, Copy)]
struct Key {
    time: f32,
    in_tangent: Vec4,
    value: Vec4,
    out_tangent: Vec4,
}

impl Track {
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
