//! File readers: bytes in, a model out.

mod budget;
mod bvh;
mod face;
#[cfg(feature = "fbx")]
mod fbx;
mod gltf;
mod hdr;
mod image_search;
mod images;
mod import;
#[cfg_attr(not(feature = "ktx2"), path = "without_ktx2.rs")]
mod ktx2;
mod load;
mod obj;
mod paths;
mod source;
mod text;
mod textures;
mod x3d;
mod xml;

pub use budget::{Limits, LoadOptions, LoadProgress};
