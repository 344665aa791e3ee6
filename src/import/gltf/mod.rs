//! glTF 2.0. The `gltf` crate serves as the schema alone: every index and range is checked here.

mod animations;
mod data;
mod document;
mod glb;
mod material;
mod mesh;
mod nodes;
mod read;
mod reader;
mod schema;

pub(super) use read::read;
