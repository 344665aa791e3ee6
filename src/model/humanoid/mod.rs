//! Which of a model's joints are the bones of a humanoid.

pub(super) mod bind_pose;
pub(super) mod bone;
mod fingers;
mod guess;
mod limbs_by_name;
mod limbs_by_shape;
pub(super) mod map;
pub(super) mod names;
mod torso;
mod tree;

pub use bone::HumanBone;
pub use map::Humanoid;
