//! Procedural effects: functions that move vertices after skinning.

use crate::shader::ShaderSource;
use glam::{Vec3, Vec4};
use std::f32::consts::TAU;
use std::sync::{Arc, LazyLock};

pub(crate) type Displace = dyn Fn(Vec3, Vec3, &EffectInput) -> Vec3 + Send + Sync;

/// A function from a vertex's model-space position and normal to a new position. Cheap to clone.
///
/// No vertex moves farther than the effect's margin, by which the culling bounds grow.
#[derive(Clone)]
pub struct Effect {
    pub(crate) glsl: Option<Arc<ShaderSource>>,
    pub(crate) function: Option<Arc<Displace>>,
    pub(super) margin: f32,
    pub(super) clock: EffectClock,
    /// In hertz.
    pub(super) spring: Option<f32>,
}

/// How an effect's time follows the scene's. It must start again now and then, or a float could not tell one frame
/// from the next.
#[derive(Clone, Copy)]
pub(super) enum EffectClock {
    Stopped,
    /// It starts again after [`TIME_PERIOD`].
    Running,
    /// It starts again when the wind's gusts do, which makes no jump.
    Gusts,
}

/// Four hours. Up to here a float counts milliseconds.
const TIME_PERIOD: f64 = 14_400.0;

/// The wind has two waves, at 1 and 2.7 times its rate, so it repeats after this many gusts.
const GUSTS_IN_A_PERIOD: f64 = 10.0;

impl EffectClock {
    pub fn time(self, scene_time: f64, parameters: Vec4) -> f32 {
        let period = match self {
            Self::Stopped => return 0.0,
            Self::Running => TIME_PERIOD,
            Self::Gusts => GUSTS_IN_A_PERIOD / f64::from(parameters.w.abs()),
        };
        (scene_time % period) as f32
    }
}

/// What an effect knows about its instance. All is in model space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct EffectInput {
    /// From [`Instance::set_effect`](crate::Instance::set_effect).
    pub parameters: Vec4,
    /// How far a mass on the effect's [spring](Effect::with_spring) trails the anchor.
    pub lag: Vec3,
    /// The scene's time in seconds. It starts again from 0 every 14,400 seconds, so that it stays precise: a wave
    /// with a whole number of cycles in that time makes no jump.
    pub time: f32,
    /// The [anchor](crate::Instance::set_effect_anchor) joint's position, or the origin.
    pub anchor: Vec3,
    /// The effect's margin.
    pub margin: f32,
    /// The diagonal of the model's bounds at rest.
    pub size: f32,
}

impl Effect {
    /// An effect from GLSL that defines `vec3 rigl_effect(vec3 position, vec3 normal, RiglEffect effect)`.
    /// Effects with equal sources share their programs and their draw calls.
    pub fn from_glsl(source: ShaderSource, margin: f32) -> Self {
        Self {
            glsl: Some(source.into_shared()),
            function: None,
            margin,
            clock: EffectClock::Running,
            spring: None,
        }
    }

    /// An effect from a closure alone. Its instances are deformed on the CPU, whatever the renderer.
    pub fn from_fn(
        function: impl Fn(Vec3, Vec3, &EffectInput) -> Vec3 + Send + Sync + 'static,
        margin: f32,
    ) -> Self {
        Self { glsl: None, function: None, margin, clock: EffectClock::Running, spring: None }
            .with_fn(function)
    }

    /// Adds the same function in Rust, which the software deformer and picking need.
    #[must_use]
    pub fn with_fn(
        self,
        function: impl Fn(Vec3, Vec3, &EffectInput) -> Vec3 + Send + Sync + 'static,
    ) -> Self {
        Self { function: Some(Arc::new(function)), ..self }
    }

    /// Holds the effect's time at 0, so that a still instance is not skinned again.
    #[must_use]
    pub fn without_time(self) -> Self {
        Self { clock: EffectClock::Stopped, ..self }
    }

    /// Hangs a damped spring from the anchor, which gives [`EffectInput::lag`].
    #[must_use]
    pub fn with_spring(self, hertz: f32) -> Self {
        Self { spring: Some(hertz), ..self }
    }

    /// Bends what is above the anchor, in gusts. The parameters are how far the top is blown (xyz) and
    /// the gusts a second (w).
    pub fn wind(margin: f32) -> Self {
        static WIND: LazyLock<Effect> =
            LazyLock::new(|| Effect::from_glsl(ShaderSource::embedded("rigl/wind.glsl"), 0.0).with_fn(blow));
        Self { margin, clock: EffectClock::Gusts, ..WIND.clone() }
    }

    /// A soft patch that lags behind the anchor's motion, wobbles and settles. The parameters are its
    /// middle relative to the anchor (xyz) and its radius (w).
    pub fn soft(margin: f32) -> Self {
        static SOFT: LazyLock<Effect> =
            LazyLock::new(|| Effect::from_glsl(ShaderSource::embedded("rigl/soft.glsl"), 0.0).with_fn(trail));
        Self { margin, ..SOFT.clone() }.without_time().with_spring(2.5)
    }

    /// Whether both run the very same code.
    pub(super) fn has_same_code(&self, other: &Self) -> bool {
        let function =
            |effect: &Self| effect.function.as_ref().map(|function| Arc::as_ptr(function).cast::<()>());
        self.glsl.as_ref().map(Arc::as_ptr) == other.glsl.as_ref().map(Arc::as_ptr)
            && function(self) == function(other)
    }
}

/// [`Effect::wind`], as `rigl/wind.glsl` has it.
fn blow(position: Vec3, _normal: Vec3, effect: &EffectInput) -> Vec3 {
    let height = (position.y - effect.anchor.y).max(0.0) / effect.size;
    let phase = TAU * effect.parameters.w * effect.time - 3.0 * height;
    let gust = 0.6 + 0.3 * phase.sin() + 0.1 * (2.7 * phase).sin();
    position + effect.parameters.truncate() * height * height * gust
}

/// [`Effect::soft`], as `rigl/soft.glsl` has it.
fn trail(position: Vec3, _normal: Vec3, effect: &EffectInput) -> Vec3 {
    let radius = effect.parameters.w.max(1e-9);
    let relative = (position - effect.anchor - effect.parameters.truncate()) / radius;
    let softness = (1.0 - relative.length_squared()).max(0.0);
    position + effect.lag * softness.powi(2)
}

impl EffectInput {
    /// As `rigl/effect.glsl` reads it.
    pub(crate) fn texels(&self) -> [[f32; 4]; 4] {
        [self.parameters, self.lag.extend(self.time), self.anchor.extend(self.margin), Vec4::splat(self.size)]
            .map(Into::into)
    }
}
