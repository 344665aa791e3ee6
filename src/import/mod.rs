//! File readers: bytes in, a model builder out.

mod budget;
mod context;
mod face;
mod folder;
mod gltf;
mod images;
mod load;
mod obj;
mod options;
mod repack;
mod source;
mod text;

pub use options::{Limits, LoadOptions, LoadProgress};
