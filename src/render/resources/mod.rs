//! The GPU copies of meshes and images.

pub(crate) mod geometry;
pub(crate) mod lifetime;
pub(crate) mod shadow_maps;
pub(crate) mod store;
pub(crate) mod textures;
