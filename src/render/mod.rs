//! Draws scenes: the stages of a frame, and the GL objects that they use.

mod buckets;
mod config;
mod cube_map;
mod draw;
mod far;
mod frame;
mod known_scenes;
#[cfg(not(target_arch = "wasm32"))]
mod native;
mod overlay;
mod pass;
mod posing;
mod preload;
mod programs;
mod read_back;
mod renderer;
mod resources;
mod shadows;
mod skin_cache;
mod spikes;
mod stages;
mod stats;
mod upload;
#[cfg(target_arch = "wasm32")]
mod web;

mod whole_frame;

pub use config::{BoneStorage, Config, Shading, SkinMethod};
pub use frame::Frame;
pub use overlay::sketch::Overlay;
pub use pass::{Cull, Pass, Surfaces};
pub use renderer::Renderer;
pub use resources::shadow_maps::ShadowMap;
pub use skin_cache::host_access::CachedVertices;
pub use stats::FrameStats;
