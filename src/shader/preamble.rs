//! What a dialect of GLSL needs at the top of every shader.

/// The lines that the preprocessor adds to a shader.
#[derive(Clone, Debug, Default)]
pub(crate) struct Preamble {
    /// Takes the place of the shader's own `#version` line.
    pub version: Option<String>,
    /// Follows the version.
    pub extension: Option<&'static str>,
    /// Follow the last `#extension`, since GLSL ES allows no code before one.
    pub declarations: Vec<String>,
}
