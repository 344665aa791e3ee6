//! Shader variants, their linked programs and their uniforms.

mod features;
pub(super) mod host_values;
pub(super) mod programs;
pub(super) mod uniforms;
pub(super) mod variant;
