//! From joints, meshes, materials and clips to a model.

pub(crate) mod batching;
pub(crate) mod binding;
pub(crate) mod builder;
pub(crate) mod levels;
pub(crate) mod meshes;
pub(crate) mod options;
pub(crate) mod polygons;
pub(crate) mod texture_arrays;
