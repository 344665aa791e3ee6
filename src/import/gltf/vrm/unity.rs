//! Unity's conventions, which VRM 0.x keeps.

use crate::anim::hermite_weights;
use crate::error::{Result, ensure};
use crate::model::srgb_to_linear;
use glam::{Vec2, Vec3, Vec4};
use serde::Deserialize;

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub(super) struct UnityVector {
    x: f32,
    y: f32,
    z: f32,
}

impl UnityVector {
    /// Unity's axes are left-handed, and an exporter mirrors z in all but these vectors.
    pub fn to_gltf(self) -> Vec3 {
        Vec3::new(self.x, self.y, -self.z)
    }

    /// A direction of the whole avatar, which is turned round to face +z.
    pub fn to_model(self) -> Vec3 {
        Vec3::new(-self.x, self.y, self.z)
    }
}

/// An `AnimationCurve`: a Hermite spline that holds its first and last values outside its keys.
pub(super) struct UnityCurve {
    keys: Vec<CurveKey>,
}

#[derive(Clone, Copy)]
struct CurveKey {
    time: f32,
    value: f32,
    slope_in: f32,
    slope_out: f32,
}

impl UnityCurve {
    /// Each key is four numbers, in the order of the fields of [`CurveKey`].
    pub fn new(numbers: &[f32]) -> Result<Self> {
        let (rows, left_over) = numbers.as_chunks();
        let count = numbers.len();
        ensure!(count > 0 && left_over.is_empty(), "it has {count} numbers, and each key needs 4");

        let key =
            |&[time, value, slope_in, slope_out]: &[f32; 4]| CurveKey { time, value, slope_in, slope_out };
        let keys: Vec<CurveKey> = rows.iter().map(key).collect();
        ensure!(
            keys.is_sorted_by(|earlier, later| earlier.time < later.time),
            "the times of its keys do not rise"
        );
        Ok(Self { keys })
    }

    pub fn value_at(&self, time: f32) -> f32 {
        let next = self.keys.partition_point(|key| key.time <= time);
        let start = self.keys[next.saturating_sub(1)];
        if next == 0 || next == self.keys.len() {
            return start.value;
        }

        let end = self.keys[next];
        let length = end.time - start.time;
        let weights = Vec4::from(hermite_weights((time - start.time) / length, length));
        weights.dot(Vec4::new(start.value, end.value, start.slope_out, end.slope_in))
    }
}

pub(in crate::import::gltf) struct UvTransform {
    pub offset: Vec2,
    pub scale: Vec2,
}

impl UvTransform {
    /// Unity's v runs upwards.
    pub fn from_unity(offset: Vec2, scale: Vec2) -> Self {
        Self { offset: offset.with_y(1.0 - scale.y - offset.y), scale }
    }
}

/// Decodes an sRGB colour, and leaves its alpha.
pub(in crate::import::gltf) fn linear_color(color: Vec4) -> Vec4 {
    color.truncate().map(srgb_to_linear).extend(color.w)
}
