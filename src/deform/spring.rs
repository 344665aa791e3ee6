//! The damped spring behind an effect's lag.

use glam::Vec3;
use std::f32::consts::TAU;

/// The spring's share of critical damping: it swings about twice before it settles.
const DAMPING: f32 = 0.3;

/// A mass that follows the anchor, in world space.
#[derive(Clone, Copy)]
pub(crate) struct Spring {
    pub time: f64,
    anchor: Vec3,
    pub lag: Vec3,
    velocity: Vec3,
}

impl Spring {
    /// Solved exactly for an anchor that moved at a steady speed, so any step is stable.
    pub fn follow(&mut self, anchor: Vec3, time: f64, hertz: f32, negligible: f32) {
        let (seconds, rate) = ((time - self.time).abs() as f32, TAU * hertz);
        if seconds < 1e-6 {
            return;
        }
        let speed = (anchor - self.anchor) / seconds;
        let (steady, swing) = (-2.0 * DAMPING / rate * speed, rate * (1.0 - DAMPING * DAMPING).sqrt());
        let (offset, drift, decay) = (self.lag - steady, self.velocity - speed, DAMPING * rate);
        let ((sin, cos), fade) = ((swing * seconds).sin_cos(), (-decay * seconds).exp());
        let lag = steady + (offset * cos + (drift + offset * decay) / swing * sin) * fade;
        let velocity = speed + (drift * cos - (drift * decay + offset * rate * rate) / swing * sin) * fade;
        let moves =
            (lag.length() + velocity.length() / rate > negligible) && lag.is_finite() && velocity.is_finite();
        *self = if moves { Self { time, anchor, lag, velocity } } else { Self::at_rest(anchor, time) };
    }

    pub fn at_rest(anchor: Vec3, time: f64) -> Self {
        Self { time, anchor, lag: Vec3::ZERO, velocity: Vec3::ZERO }
    }
}
