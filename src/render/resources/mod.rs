//! The GPU copies of meshes and images.

pub(crate) mod geometry;
pub(crate) mod residency;
pub(crate) mod textures;
