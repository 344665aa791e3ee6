//! How much error a view allows at each place.

use crate::bounds::Sphere;
use glam::Vec3;

/// Slowly updated instances are spread over this many turns.
const TURNS: usize = 16;

/// How a view trades detail for speed. Give a shadow view the camera's, and both draw the same triangles.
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
    /// follow one clip are left exact, since that is cheaper than keeping their poses, and so are carriers.
    #[must_use]
    pub fn with_slow_updates(self, pixels: f32, seconds: f32) -> Self {
        Self { slow_updates: (seconds > 0.0).then_some(SlowUpdates { pixels, seconds }), ..self }
    }

    /// The most pixels that one model unit covers anywhere in a world-space sphere, under a transform with
    /// this stretch.
    #[inline]
    pub(crate) fn magnification(&self, sphere: Sphere, stretch: f32) -> f32 {
        let offset = sphere.center - self.eye;
        // Beside and behind the camera, where depth means nothing, the distance stands in for it.
        let nearest_depth = |forward: Vec3| offset.dot(forward).max(0.5 * offset.length()) - sphere.radius;
        self.pixels_per_unit * stretch / self.forward.map_or(1.0, nearest_depth).max(0.0)
    }

    /// The model-space error that stays within the budget anywhere in that sphere.
    #[inline]
    pub(super) fn allowed_error(&self, sphere: Sphere, stretch: f32) -> f32 {
        self.error / self.magnification(sphere, stretch)
    }
}
