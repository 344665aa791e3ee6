//! The software deformer, effects and ray tests. No GL.

mod applied_effect;
mod deformer;
mod effect;
mod ray;

pub use deformer::Deformed;
pub use effect::{Effect, EffectInput};

pub(crate) use applied_effect::AppliedEffect;
pub(crate) use deformer::{SoftwareEffect, deform_model};
pub(crate) use ray::{Ray, RayTarget, TriangleHit};
