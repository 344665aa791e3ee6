//! Shader variants, their linked programs and their uniforms.

pub(crate) mod host_values;
pub(crate) mod linked;
pub(crate) mod sources;
pub(crate) mod uniforms;
pub(crate) mod variant;
