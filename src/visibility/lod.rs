//! How much error a view allows at each place.

use crate::bounds::Sphere;
use fearless_simd::{f32x8, prelude::*};
use glam::Vec3;

/// Beside and behind the camera, where depth means nothing, this share of the distance stands in for it.
const SIDE_DEPTH: f32 = 0.5;

/// Slowly updated instances are spread over this many turns.
const TURNS: usize = 16;

/// How a view trades detail for speed, in meshes and in animation. Give a shadow view the camera's, and both draw
/// the same triangles in the same poses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lod {
    eye: Vec3,
    /// `None` for an orthographic camera.
    forward: Option<Vec3>,
    /// At a depth of 1.
    pixels_per_unit: f32,
    /// In pixels.
    error: f32,
    pub(crate) slow_updates: Option<SlowUpdates>,
}

/// Instances under `pixels` across are posed once in `seconds`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SlowUpdates {
    pub pixels: f32,
    seconds: f32,
}

impl SlowUpdates {
    /// Whether the instance at `slot` has its next turn between two scene times.
    pub fn has_turn_between(&self, slot: usize, earlier: f64, now: f64) -> bool {
        let stagger = (slot % TURNS) as f64 / TURNS as f64;
        let turns_until = |time: f64| (time / f64::from(self.seconds) + stagger).floor();
        turns_until(earlier) != turns_until(now)
    }
}

impl Lod {
    pub(super) fn from_camera(eye: Vec3, forward: Option<Vec3>, pixels_per_unit: f32, error: f32) -> Self {
        Self { eye, forward, pixels_per_unit, error, slow_updates: None }
    }

    /// Also poses instances under `pixels` across only once in `seconds`, in turns; 0 seconds is
    /// every frame. Asking an instance for its pose still gives the exact one. Instances whose joints
    /// follow one clip are left exact, since that is cheaper than keeping their poses, and so are carriers,
    /// instances in the skin cache, and those whose animation the budget of error has thinned already.
    #[must_use]
    pub fn with_slow_updates(self, pixels: f32, seconds: f32) -> Self {
        Self { slow_updates: (seconds > 0.0).then_some(SlowUpdates { pixels, seconds }), ..self }
    }

    /// The most pixels that one world unit covers anywhere in a sphere.
    pub(crate) fn magnification(&self, sphere: Sphere) -> f32 {
        let offset = sphere.center - self.eye;
        let nearest_depth =
            |forward: Vec3| offset.dot(forward).max(SIDE_DEPTH * offset.length()) - sphere.radius;
        self.pixels_per_unit / self.forward.map_or(1.0, nearest_depth).max(0.0)
    }

    /// For eight spheres, the error in world units that stays within the budget anywhere in each: the budget
    /// divided by the [`magnification`](Self::magnification).
    #[inline(always)]
    pub(super) fn allowed_errors<S: Simd>(&self, [x, y, z]: [f32x8<S>; 3], radius: f32x8<S>) -> f32x8<S> {
        let at_unit_depth = self.error / self.pixels_per_unit;
        let Some(forward) = self.forward else { return f32x8::splat(x.simd, at_unit_depth) };
        let [x, y, z] = [x - self.eye.x, y - self.eye.y, z - self.eye.z];
        let depth = x.mul_add(forward.x, y.mul_add(forward.y, z * forward.z));
        let distance = x.mul_add(x, y.mul_add(y, z * z)).sqrt();
        (depth.max(distance * SIDE_DEPTH) - radius).max(0.0) * at_unit_depth
    }
}
