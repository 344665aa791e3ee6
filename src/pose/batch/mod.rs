//! Poses eight instances at a time, one to each SIMD lane.

pub(super) mod batch_poser;
mod hierarchy;
mod ik;
mod lane_pose;
pub(super) mod lanes;
mod mix;
mod palettes;
mod sample;

pub(super) mod springs;
