//! The C calls on renderers, passes and shaders.

mod config;
mod frame;
mod job_pool;
mod pass;
pub(super) mod renderer;
mod shader;
mod stats;
mod view;
