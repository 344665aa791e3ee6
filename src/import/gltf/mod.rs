//! glTF 2.0. The `gltf` crate serves as the schema alone: every index and range is checked here.

mod accessors;
mod animations;
mod buffers;
mod channel_targets;
mod cleaning;
mod document;
mod draco;
#[cfg(feature = "draco")]
mod draco_decoder;
mod items;
mod materials;
mod meshes;
mod nodes;
mod primitive;
pub(super) mod reader;
pub(super) mod schema;
mod specular_glossiness;
mod textures;
mod vrm;

pub(super) use reader::read;
