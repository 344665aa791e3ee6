//! Chooses each instance's level of detail by its error on the screen.

use super::view::View;
use crate::bounds::{Aabb, stretch};
use crate::scene::Instance;
use glam::Vec3;

/// A coarser level is taken only once its error is this share of what is allowed.
const HYSTERESIS: f32 = 0.85;

/// How a view trades detail for speed. Give a shadow view the camera's, and both draw the same triangles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lod {
    eye: Vec3,
    /// `None` for an orthographic camera.
    forward: Option<Vec3>,
    pixels_per_unit: f32,
    error: f32,
    /// Instances under this many pixels across update once in this many seconds.
    slow_updates: Option<(f32, f32)>,
}

/// The levels at which an instance was drawn, a bit for each, in its latest frames from the newest on.
/// Several are kept since each of several views may have its own level, and its own frames.
#[derive(Clone, Copy, Default)]
pub(crate) struct RecentLevels {
    frame: u32,
    used: [u16; 6],
}

impl Lod {
    /// Allows an error of `pixels` as `camera` sees it in a viewport `height` pixels high.
    pub fn new(camera: &View, height: u32, pixels: f32) -> Self {
        let (pixels_per_unit, forward) =
            (camera.projection.y_axis.y.abs() * height as f32 / 2.0, -camera.backward());
        let pixels_per_unit = pixels_per_unit
            * if camera.is_orthographic() { camera.view.row(1).truncate().length() } else { 1.0 };
        Self {
            eye: camera.eye(),
            forward: (!camera.is_orthographic()).then_some(forward),
            pixels_per_unit,
            error: pixels,
            slow_updates: None,
        }
    }

    /// Also poses instances under `pixels` across only once in `seconds`, in turns; 0 seconds is
    /// every frame. Asking an instance for its pose still gives the exact one. One-clip instances
    /// that are posed in bulk are left exact, since that is cheaper than keeping their poses.
    #[must_use]
    pub fn with_slow_updates(self, pixels: f32, seconds: f32) -> Self {
        Self { slow_updates: (seconds > 0.0).then_some((pixels, seconds)), ..self }
    }

    /// The pixels that one model unit covers at the nearest point of `bounds`.
    #[inline]
    fn magnification(&self, instance: &Instance, bounds: &Aabb) -> f32 {
        let (scale, offset) =
            (stretch(&instance.world), instance.world.transform_point3(bounds.center()) - self.eye);
        // Beside and behind the camera, where depth means nothing, the distance stands in for it.
        let depth = |forward: Vec3| {
            offset.dot(forward).max(0.5 * offset.length()) - scale * bounds.half_extent().length()
        };
        self.pixels_per_unit * scale / self.forward.map_or(1.0, depth).max(0.0)
    }

    /// Whether an instance should keep its pose instead of catching up with `now`.
    #[inline]
    pub(crate) fn holds(&self, instance: &Instance, place: u32, now: f64) -> bool {
        let Some(((pixels, seconds), posed)) = self.slow_updates.zip(instance.posed.as_deref()) else {
            return false;
        };
        // While the clock stands still, no later turn would come to show a change.
        let is_paused = instance.current_pose().is_none() && posed.held_at == now;
        let (bounds, turn) = (instance.model.bounds(), |time: f64| {
            (time / f64::from(seconds) + f64::from(place % 16) / 16.0).floor()
        });
        let is_bulk = instance.solo().is_some_and(|(clip, _)| instance.model.plan(clip).is_some());
        !(is_bulk || is_paused)
            && turn(now) == turn(posed.made_at)
            && self.magnification(instance, &bounds) * bounds.diagonal() < pixels
    }
}

impl Instance {
    /// The level to draw, given the posed `bounds`. Within a frame, the same `lod` always gives the same.
    #[inline]
    pub(crate) fn choose_level(&mut self, lod: &Lod, bounds: &Aabb, frame: u64) -> u8 {
        let (errors, allowed) =
            (&self.model.asset().levels.errors, lod.error / lod.magnification(self, bounds));
        let [at_least, at_most] = [HYSTERESIS, 1.0]
            .map(|share| errors.iter().filter(|&&error| error <= allowed * share).count() as u32);
        let RecentLevels { frame: newest, used } = &mut self.levels;
        if std::mem::replace(newest, frame as u32) != frame as u32 {
            used.rotate_right(1);
            used[0] = 0;
        }
        let acceptable = (2 << at_most) - (1 << at_least);
        // With no level to stay at, one that comes from finer levels stops at the first that will do.
        let fresh = if used[1] != 0 && used[1] < 1 << at_least { at_least } else { at_most };
        let chosen = used[1..].iter().find_map(|used| (used & acceptable).checked_ilog2()).unwrap_or(fresh);
        used[0] |= 1 << chosen;
        chosen as u8
    }

    /// Lets the kept pose pass for current until the instance next catches up.
    pub(crate) fn hold_pose(&mut self, now: f64) {
        if let Some(posed) = &mut self.posed {
            self.is_held |= std::mem::replace(&mut posed.version, self.version) != self.version;
            posed.held_at = now;
        }
    }
}
