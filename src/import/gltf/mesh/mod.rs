//! The meshes on a scene's nodes, with their skins and blend shapes.

mod draco;
#[cfg(feature = "draco")]
mod draco_decoder;
mod indices;
mod instancing;
mod morphs;
mod parts;
mod primitives;
mod skins;
mod vertices;
