//! Guesses which of a model's joints are the bones of a humanoid.

mod guess;
mod limbs;
pub(super) mod names;
pub(super) mod tree;
