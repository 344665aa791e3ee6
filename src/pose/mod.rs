//! Turns what an instance plays into palettes, morph weights and boxes. No GL.

mod bulk;
mod ik;
mod jobs;
mod lanes;
mod plan;

pub(crate) use ik::{Constraint, Goal, Solver};
pub use jobs::JobPool;
#[cfg(feature = "rayon")]
pub use jobs::RayonPool;
pub(crate) use jobs::{pose_each, share};
pub(crate) use plan::Plan;
