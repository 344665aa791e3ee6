//! From joints, meshes, materials and clips to a model.

mod batching;
pub(crate) mod binding;
mod bones;
pub(crate) mod budget;
pub(crate) mod builder;
mod from_files;
mod levels;
mod meshes;
pub(crate) mod options;
pub(crate) mod polygons;
mod texture_arrays;
