//! Shader variants, their linked programs and their uniforms.

pub(crate) mod host_shader;
pub(crate) mod linked;
pub(crate) mod uniforms;
pub(crate) mod variant;
