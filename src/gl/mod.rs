//! Safe calls over one GL context. Knows nothing of rigs, and holds the library's GL `unsafe`.
//!
//! Every block here relies on the contract of [`Gl::new`]: the context is current, and has GL 3.3 or ES 3.0.
//! A `SAFETY` comment adds only what else a call needs.

mod capabilities;
mod checks;
mod context;
mod draw;
mod feedback;
mod fence;
#[cfg(feature = "headless")]
mod headless;
mod objects;
mod platform;
mod profile;
mod programs;
mod receipts;
mod state;
mod streaming;
mod timer;

pub use capabilities::Capabilities;
pub(crate) use context::Gl;
pub(crate) use draw::Primitive;
pub(crate) use feedback::IdleTarget;
#[cfg(feature = "headless")]
pub use headless::Headless;
pub(crate) use objects::buffer::Buffer;
pub(crate) use objects::depth_layers::DepthLayers;
pub(crate) use objects::levels::MipLevels;
pub(crate) use objects::sampler::{SamplerObject, SamplerParameters};
pub(crate) use objects::texture::{RgbaPixels, TEXEL_ROW, TableTexture, TextureObject};
pub(crate) use objects::vertex_array::{Format, Indices, InputRate, VertexArray};
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use platform::SystemLoader;
pub(crate) use platform::connect;
pub(crate) use programs::link::{Program, Stage};
pub(crate) use programs::reflection::Declared;
pub(crate) use programs::uniform::Uniform;
pub(crate) use programs::uniform_type::UniformType;
pub(crate) use receipts::{Receipt, Receipts};
pub(crate) use state::buffer_textures::FIRST_HOST_UNIT;
pub use state::raster::{Blend, DepthTest};
pub(crate) use state::raster::{DepthBias, FaceCulling, Raster, Winding};
pub(crate) use streaming::page::{StreamKind, Texel};
pub(crate) use streaming::ring::Ring;
pub use streaming::ring::UploadMode;
pub(crate) use streaming::stream::{Span, Stream};
pub(crate) use timer::Timer;
