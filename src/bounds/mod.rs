//! Boxes and spheres that hold a character, with or without its pose. No GL.

mod aabb;
mod animated_ranges;
mod clip_bounds;
mod joint_boxes;
mod reach;
mod sphere;

pub use aabb::Aabb;
pub(crate) use aabb::ROUNDING;
pub(crate) use animated_ranges::AnimatedRanges;
pub(crate) use clip_bounds::{enclose_clip, enclosing_cost};
pub(crate) use joint_boxes::{JointBoxes, JointBoxesBuilder};
pub(crate) use reach::{ClipOfRig, JointBound, Reach, Widening};
pub(crate) use sphere::{Sphere, stretch};
