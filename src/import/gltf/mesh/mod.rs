//! The meshes on the nodes of a scene.

mod draco;
mod parts;
mod primitives;
