//! File readers: bytes in, a model builder out.

mod budget;
mod context;
mod face;
mod gltf;
mod images;
mod load;
mod obj;
mod options;
mod source;
mod text;

pub use options::{Limits, LoadOptions, LoadProgress};
