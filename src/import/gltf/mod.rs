//! glTF 2.0. The `gltf` crate serves as the schema alone: every index and range is checked here.

mod animations;
mod channel_targets;
mod cleaning;
mod data;
mod document;
mod glb;
mod items;
mod material;
mod mesh;
mod nodes;
mod read;
mod reader;
mod repairs;
mod scenes;
mod schema;
mod tokens;
mod visibility;
mod vrm;

pub(super) use read::read;
