//! Poses eight instances at a time, one to each SIMD lane.

pub(crate) mod boxes;
pub(crate) mod hierarchy;
pub(crate) mod lane_pose;
pub(crate) mod lanes;
pub(crate) mod mix;
pub(crate) mod overrides;
pub(crate) mod palettes;
pub(crate) mod poser;
pub(crate) mod rotations;
pub(crate) mod sample;
pub(crate) mod steps;
