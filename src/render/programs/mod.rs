//! Shader variants, their linked programs and their uniforms.

pub(crate) mod features;
pub(crate) mod host_values;
pub(crate) mod light_uniforms;
pub(crate) mod linked;
pub(crate) mod look;
pub(crate) mod material_uniforms;
pub(crate) mod output;
pub(crate) mod sources;
pub(crate) mod uniforms;
pub(crate) mod variant;
