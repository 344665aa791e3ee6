//! The software deformer, effects and ray tests. No GL.

mod deformer;
mod effect;
mod pick;
mod spring;

pub use deformer::Deformed;
pub(crate) use effect::Applied;
pub use effect::{Effect, EffectInput};
pub use pick::Hit;
