//! Procedural effects: functions that move vertices after skinning.

use super::spring::Spring;
use crate::error::{Result, ensure};
use crate::handle::{JointId, Key};
use crate::scene::Instance;
use crate::shader::ShaderSource;
use glam::{Vec3, Vec4};
use std::f32::consts::TAU;
use std::sync::Arc;

type Displace = dyn Fn(Vec3, Vec3, &EffectInput) -> Vec3 + Send + Sync;

/// A function from a vertex's model-space position and normal to a new position. Cheap to clone.
///
/// No vertex moves farther than the effect's margin, by which the culling bounds grow.
#[derive(Clone)]
pub struct Effect {
    pub(crate) glsl: Option<Arc<ShaderSource>>,
    pub(crate) function: Option<Arc<Displace>>,
    margin: f32,
    uses_time: bool,
    /// In hertz.
    spring: Option<f32>,
}

/// What an effect knows about its instance. All is in model space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct EffectInput {
    /// From [`Instance::set_effect`].
    pub parameters: Vec4,
    /// How far a mass on the effect's [spring](Effect::with_spring) trails the anchor.
    pub lag: Vec3,
    /// The scene's time in seconds.
    pub time: f32,
    /// The [anchor](Instance::set_effect_anchor) joint's position, or the origin.
    pub anchor: Vec3,
    /// The effect's margin.
    pub margin: f32,
    /// The diagonal of the model's bounds at rest.
    pub size: f32,
}

impl Effect {
    /// An effect from GLSL that defines `vec3 rigl_effect(vec3 position, vec3 normal, RiglEffect effect)`.
    pub fn from_glsl(source: ShaderSource, margin: f32) -> Self {
        Self { glsl: Some(Arc::new(source)), function: None, margin, uses_time: true, spring: None }
    }

    /// An effect from a closure alone. Its instances are deformed on the CPU, whatever the renderer.
    pub fn from_fn(
        function: impl Fn(Vec3, Vec3, &EffectInput) -> Vec3 + Send + Sync + 'static,
        margin: f32,
    ) -> Self {
        Self { glsl: None, function: None, margin, uses_time: true, spring: None }.with_fn(function)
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
        Self { uses_time: false, ..self }
    }

    /// Hangs a damped spring from the anchor, which gives [`EffectInput::lag`].
    #[must_use]
    pub fn with_spring(self, hertz: f32) -> Self {
        Self { spring: Some(hertz), ..self }
    }

    /// Bends what is above the anchor, in gusts. The parameters are how far the top is blown (xyz) and
    /// the gusts a second (w).
    pub fn wind(margin: f32) -> Self {
        Self::from_glsl(ShaderSource::embedded("rigl/wind.glsl"), margin).with_fn(|position, _, effect| {
            let height = (position.y - effect.anchor.y).max(0.0) / effect.size;
            let phase = TAU * effect.parameters.w * effect.time - 3.0 * height;
            position
                + effect.parameters.truncate()
                    * height
                    * height
                    * (0.6 + 0.3 * phase.sin() + 0.1 * (2.7 * phase).sin())
        })
    }

    /// A soft patch that lags behind the anchor's motion, wobbles and settles. The parameters are its
    /// middle relative to the anchor (xyz) and its radius (w).
    pub fn soft(margin: f32) -> Self {
        let effect =
            Self::from_glsl(ShaderSource::embedded("rigl/soft.glsl"), margin).without_time().with_spring(2.5);
        effect.with_fn(|position, _, effect| {
            let relative =
                (position - effect.anchor - effect.parameters.truncate()) / effect.parameters.w.max(1e-9);
            position + effect.lag * (1.0 - relative.length_squared()).max(0.0).powi(2)
        })
    }
}

impl EffectInput {
    /// As `glsl/effect.glsl` reads it.
    pub(crate) fn texels(&self) -> [[f32; 4]; 4] {
        [self.parameters, self.lag.extend(self.time), self.anchor.extend(self.margin), Vec4::splat(self.size)]
            .map(Into::into)
    }
}

/// An effect on an instance.
pub(crate) struct Applied {
    pub effect: Effect,
    pub input: EffectInput,
    anchor: Option<JointId>,
    /// Before the latest step and after it. The step is taken again if the anchor moves at the same time.
    pub(crate) spring: Option<[Spring; 2]>,
}

impl Instance {
    /// Gives the instance an effect, or new parameters for it.
    pub fn set_effect(&mut self, effect: &Effect, parameters: Vec4) -> Result<&mut Self> {
        let is_sound = effect.margin >= 0.0
            && effect.margin.is_finite()
            && effect.spring.is_none_or(|hertz| hertz > 0.0);
        ensure!(
            is_sound && parameters.is_finite(),
            "an effect needs a margin of 0 or more, a spring above 0 Hz and finite parameters"
        );
        let size = Some(self.model.bounds().diagonal()).filter(|&size| size > 0.0).unwrap_or(1.0);
        let fresh = || {
            Box::new(Applied {
                effect: effect.clone(),
                input: EffectInput::default(),
                anchor: None,
                spring: None,
            })
        };
        let applied = self.extras().effect.get_or_insert_with(fresh);
        let input = EffectInput { parameters, margin: effect.margin, size, ..applied.input };
        let addresses = |effect: &Effect| {
            (
                effect.glsl.as_ref().map(Arc::as_ptr),
                effect.function.as_ref().map(|f| Arc::as_ptr(f).cast::<()>()),
            )
        };
        let is_same = applied.input == input && addresses(&applied.effect) == addresses(effect);
        (applied.effect, applied.input) = (effect.clone(), input);
        Ok(if is_same { self } else { self.effect_changed() })
    }

    /// Sets the joint that the effect is anchored to and whose motion its spring feels.
    pub fn set_effect_anchor(&mut self, joint: impl Key<JointId>) -> Result<&mut Self> {
        let joint = self.model.joints().find(joint)?;
        let applied = self
            .extras()
            .effect
            .as_mut()
            .ok_or_else(|| crate::Error::invalid("the instance has no effect to anchor"))?;
        applied.spring.take_if(|_| applied.anchor != Some(joint));
        applied.anchor = Some(joint);
        Ok(self)
    }

    /// Takes the effect away.
    pub fn clear_effect(&mut self) -> &mut Self {
        if self.extras().effect.take().is_some() { self.effect_changed() } else { self }
    }

    #[inline]
    pub(crate) fn effect(&self) -> Option<&Applied> {
        self.extras.as_ref()?.effect.as_deref()
    }

    /// How far the effect may move a vertex.
    #[inline]
    pub(crate) fn margin(&self) -> f32 {
        self.effect().map_or(0.0, |applied| applied.input.margin)
    }

    /// Changes whenever the deformed vertices may.
    pub(crate) fn shape_version(&self) -> u64 {
        self.version + self.extras.as_ref().map_or(0, |extras| extras.effect_version)
    }

    fn effect_changed(&mut self) -> &mut Self {
        self.extras().effect_version += 1;
        self.record_changed()
    }

    /// Brings the effect's input up to the instance's time. Called when it is about to be deformed.
    #[inline]
    pub(crate) fn update_effect(&mut self) {
        let Some(mut applied) = self.extras.as_mut().and_then(|extras| extras.effect.take()) else { return };
        let anchor = applied
            .anchor
            .map_or(Vec3::ZERO, |joint| self.pose_now().joints[joint.index()].translation.into());
        let mut lag = Vec3::ZERO;
        if let Some(hertz) = applied.effect.spring {
            let in_world = self.world.transform_point3(anchor);
            let [before, spring] = applied.spring.get_or_insert([Spring::at_rest(in_world, self.synced); 2]);
            *before = if spring.time == self.synced { *before } else { *spring };
            *spring = *before;
            spring.follow(
                in_world,
                self.synced,
                hertz,
                1e-4 * applied.input.size * self.world.matrix3.x_axis.length(),
            );
            lag = Some(self.world.matrix3.inverse() * spring.lag)
                .filter(|lag| lag.is_finite())
                .unwrap_or_default();
        }
        let time = if applied.effect.uses_time { self.synced as f32 } else { 0.0 };
        let input =
            EffectInput { lag: lag.clamp_length_max(applied.input.margin), time, anchor, ..applied.input };
        if std::mem::replace(&mut applied.input, input) != input {
            self.effect_changed();
        }
        self.extras().effect = Some(applied);
    }
}
