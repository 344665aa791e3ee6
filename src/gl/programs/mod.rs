//! Shader programs and their uniforms.

pub(super) mod link;
pub(super) mod reflection;
pub(super) mod uniform;
pub(super) mod uniform_type;
