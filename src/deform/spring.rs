//! The damped spring behind an effect's lag.

use glam::Vec3;
use std::f32::consts::TAU;

/// The spring's share of critical damping: it swings about twice before it settles.
const DAMPING: f32 = 0.3;

/// A mass that follows the anchor, in world space.
#[derive(Clone, Copy)]
pub(super) struct Spring {
    pub time: f64,
    anchor: Vec3,
    /// From the anchor to the mass.
    pub lag: Vec3,
    velocity: Vec3,
}

impl Spring {
    pub fn at_rest(anchor: Vec3, time: f64) -> Self {
        Self { time, anchor, lag: Vec3::ZERO, velocity: Vec3::ZERO }
    }

    /// The spring at `time`, when the anchor has moved there at a steady speed. It comes to rest once it swings
    /// less than `negligible`. The solution is exact, so any step is stable.
    pub fn followed(self, anchor: Vec3, time: f64, hertz: f32, negligible: f32) -> Self {
        let seconds = (time - self.time).abs() as f32;
        if seconds < 1e-6 {
            return self;
        }
        let frequency = TAU * hertz;
        let damped_frequency = frequency * (1.0 - DAMPING * DAMPING).sqrt();
        let decay_rate = DAMPING * frequency;

        // The mass swings about the lag that it would settle to at the anchor's speed.
        let anchor_velocity = (anchor - self.anchor) / seconds;
        let steady_lag = -2.0 * DAMPING / frequency * anchor_velocity;
        let offset = self.lag - steady_lag;
        let drift = self.velocity - anchor_velocity;

        let (sin, cos) = (damped_frequency * seconds).sin_cos();
        let decay = (-decay_rate * seconds).exp();
        let new_offset = offset * cos + (drift + offset * decay_rate) / damped_frequency * sin;
        let new_drift =
            drift * cos - (drift * decay_rate + offset * frequency * frequency) / damped_frequency * sin;
        let lag = steady_lag + new_offset * decay;
        let velocity = anchor_velocity + new_drift * decay;

        let amplitude = lag.length() + velocity.length() / frequency;
        if amplitude > negligible && lag.is_finite() && velocity.is_finite() {
            Self { time, anchor, lag, velocity }
        } else {
            Self::at_rest(anchor, time)
        }
    }
}
