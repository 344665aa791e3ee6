//! The GPU copies of meshes and images.

pub(super) mod geometry;
pub(super) mod resources;
pub(super) mod textures;
