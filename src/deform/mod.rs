//! The software deformer, effects and ray tests. No GL.

mod applied_effect;
mod deformer;
mod effect;
mod ray;
mod spring;

pub(crate) use applied_effect::AppliedEffect;
pub use deformer::Deformed;
pub(crate) use deformer::{SoftwareEffect, deform_model};
pub use effect::{Effect, EffectInput};
pub(crate) use ray::{Ray, RayTarget, TriangleHit};
