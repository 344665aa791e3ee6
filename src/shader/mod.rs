//! A GLSL preprocessor that does `#include` and leaves the rest to the driver. No GL.

mod embedded;
mod expand;
mod line_map;
mod lines;
mod preamble;
mod shared;
mod source;

pub use line_map::ExpandedShader;
pub(crate) use preamble::Preamble;
pub use source::ShaderSource;
