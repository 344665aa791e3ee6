//! Boxes and spheres that hold a character, with or without its pose. No GL.

mod aabb;
mod clip_bounds;
mod joint_boxes;
mod reach;
mod sphere;

pub use aabb::Aabb;

pub(crate) use aabb::ROUNDING;
pub(crate) use clip_bounds::enclose_clip;
pub(crate) use joint_boxes::{JointBoxes, JointBoxesBuilder};
pub(crate) use reach::{AnimatedRanges, ClipOfRig, JointBound, Reach, Widening};
pub(crate) use sphere::{Sphere, stretch};
