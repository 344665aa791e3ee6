//! Draws scenes: the stages of a frame, and the GL objects that they use.

mod buckets;
mod config;
mod draw;
mod frame;
mod overlay;
mod pass;
mod programs;
mod read_back;
mod renderer;
mod resources;
mod skin_cache;
mod upload;

pub use config::{BoneStorage, Config, Shading, SkinMethod};
pub use frame::{Frame, FrameStats};
pub use overlay::sketch::Overlay;
pub use pass::Pass;
pub use renderer::Renderer;
pub use skin_cache::skin::CachedVertices;
