//! Draws scenes: the stages of a frame, and the GL objects that they use.

mod buckets;
mod catch_up;
mod config;
mod far;
mod frame;
mod known_scenes;
mod list;
#[cfg(not(target_arch = "wasm32"))]
mod native;
mod overlay;
mod pass;
mod pose;
mod preload;
mod preparations;
mod programs;
mod read_back;
mod renderer;
mod resources;
mod skin_cache;
mod stages;
mod stats;
mod submit;
mod upload;
mod warm_up;
#[cfg(target_arch = "wasm32")]
mod web;

pub use config::{BoneStorage, Config, Shading, SkinMethod};
pub use frame::Frame;
pub use overlay::sketch::Overlay;
pub use pass::{Cull, Pass, Surfaces};
pub use renderer::Renderer;
pub use resources::resources::ShadowMap;
pub use skin_cache::host_access::CachedVertices;
pub use stats::FrameStats;

pub use warm_up::WarmUp;
