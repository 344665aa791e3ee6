//! Boxes and spheres that hold a character, with or without its pose. No GL.

mod aabb;
mod clip_bounds;
mod joint_boxes;

pub use aabb::Aabb;
pub(crate) use aabb::stretch;
pub(crate) use clip_bounds::{cost, enclose};
pub(crate) use joint_boxes::{Bone, Rig, Rows, may_mirror, rows};
