//! Guesses which of a model's joints are the bones of a humanoid.

pub(super) mod bind_pose;
mod checks;
mod fingers;
mod guess;
mod limbs;
pub(super) mod names;
mod sides;
mod tree;
