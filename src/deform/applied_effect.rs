//! An effect with the state that it has on one instance.

use super::effect::{Effect, EffectInput};
use crate::error::{Result, ensure};
use crate::handle::JointId;
use glam::{Affine3A, Vec3, Vec4};
use std::f32::consts::TAU;

/// A spring's lag counts as none below this share of the model's size.
const NEGLIGIBLE_LAG: f32 = 1e-4;
/// The spring's share of critical damping: it swings about twice before it settles.
const DAMPING: f32 = 0.3;

pub(crate) struct AppliedEffect {
    pub effect: Effect,
    pub input: EffectInput,
    pub anchor: Option<JointId>,
    spring: Option<SpringStep>,
}

/// A spring's latest step. It is taken again if the anchor moves while the time stays the same.
#[derive(Clone, Copy)]
struct SpringStep {
    before: Spring,
    after: Spring,
}

impl AppliedEffect {
    pub fn new(effect: &Effect) -> Self {
        Self { effect: effect.clone(), input: EffectInput::default(), anchor: None, spring: None }
    }

    /// Refuses values that [`configure`](Self::configure) cannot work with.
    pub fn validate(effect: &Effect, parameters: Vec4) -> Result<()> {
        let has_sound_margin = effect.margin >= 0.0 && effect.margin.is_finite();
        let has_sound_spring = effect.spring.is_none_or(|hertz| hertz > 0.0);
        ensure!(
            has_sound_margin && has_sound_spring && parameters.is_finite(),
            "an effect needs a margin of 0 or more, a spring above 0 Hz and finite parameters"
        );
        Ok(())
    }

    /// Returns whether that changed anything.
    pub fn configure(&mut self, effect: &Effect, parameters: Vec4, model_size: f32) -> bool {
        let size = if model_size > 0.0 { model_size } else { 1.0 };
        let input = EffectInput { parameters, margin: effect.margin, size, ..self.input };
        let is_change = self.input != input || !self.effect.has_same_code(effect);
        self.effect = effect.clone();
        self.input = input;
        is_change
    }

    pub fn set_anchor(&mut self, joint: JointId) {
        if self.anchor != Some(joint) {
            self.reset_spring();
        }
        self.anchor = Some(joint);
    }

    pub fn reset_spring(&mut self) {
        self.spring = None;
    }

    /// Brings the input up to the scene time `now`, given the anchor in model space. Returns whether it changed.
    pub fn update(&mut self, anchor: Vec3, world: &Affine3A, now: f64) -> bool {
        let lag = match self.effect.spring {
            Some(hertz) => self.step_spring(hertz, anchor, world, now).clamp_length_max(self.input.margin),
            None => Vec3::ZERO,
        };
        let time = self.effect.clock.time(now, self.input.parameters);
        let input = EffectInput { lag, time, anchor, ..self.input };
        let is_change = self.input != input;
        self.input = input;
        is_change
    }

    /// Returns the lag in model space.
    fn step_spring(&mut self, hertz: f32, anchor: Vec3, world: &Affine3A, now: f64) -> Vec3 {
        let anchor = world.transform_point3(anchor);
        let before = match self.spring {
            Some(step) if step.after.time == now => step.before,
            Some(step) => step.after,
            None => Spring::at_rest(anchor, now),
        };
        let negligible = NEGLIGIBLE_LAG * self.input.size * world.matrix3.x_axis.length();
        let after = before.followed(anchor, now, hertz, negligible);
        self.spring = Some(SpringStep { before, after });

        let lag = world.matrix3.inverse() * after.lag;
        if lag.is_finite() { lag } else { Vec3::ZERO }
    }
}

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
