//! A GLSL preprocessor that does `#include` and leaves the rest to the driver. No GL.

mod embedded;
mod expand;
mod expanded_shader;
mod shader_source;

pub use expanded_shader::ExpandedShader;
pub use shader_source::ShaderSource;

pub(crate) use expand::Preamble;
