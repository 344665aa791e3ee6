//! File readers: bytes in, a model out.

mod budget;
mod bvh;
mod context;
mod face;
#[cfg(feature = "fbx")]
mod fbx;
mod folder;
mod formats;
mod gltf;
mod hdr;
mod images;
#[cfg_attr(not(feature = "ktx2"), path = "without_ktx2.rs")]
mod ktx2;
mod load;
mod obj;
mod options;
mod repack;
mod source;
mod srgb;
mod text;
mod textures;
mod x3d;
mod xml;

pub use options::{Limits, LoadOptions, LoadProgress};
