//! Safe calls over one GL context. Knows nothing of rigs, and holds the library's GL `unsafe`.
//!
//! Every block here relies on the contract of `Gl::from_loader`: the context is current, and has GL 3.3 or ES 3.0.
//! A `SAFETY` comment adds only what else a call needs.

mod buffer;
mod capabilities;
mod depth_array;
mod draw;
mod fence;
mod gl;
#[cfg(feature = "headless")]
mod headless;
mod platform;
mod profile;
mod program;
mod receipts;
mod reflection;
mod ring;
mod state;
mod stream;
mod streaming;
mod texture;
mod timer;
mod vertex_array;

pub use capabilities::Capabilities;
#[cfg(feature = "headless")]
pub use headless::Headless;
pub use ring::UploadMode;
pub use state::raster::{Blend, DepthTest};

pub(crate) use buffer::Buffer;
pub(crate) use depth_array::DepthArray;
pub(crate) use draw::{IdleTarget, Primitive};
pub(crate) use gl::Gl;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use platform::SystemLoader;
pub(crate) use program::{Linking, Program, Uniform};
pub(crate) use receipts::{Receipt, Receipts};
pub(crate) use reflection::{Declared, UniformType};
pub(crate) use ring::Ring;
pub(crate) use state::guard::FIRST_HOST_UNIT;
pub(crate) use state::raster::{DepthBias, FaceCulling, Raster, Winding};
pub(crate) use stream::{Span, Stream, StreamKind, Texel};
pub(crate) use texture::{
    MipLevels, RgbaPixels, SamplerObject, SamplerParameters, TableTexture, TextureObject,
};
pub(crate) use timer::Timer;
pub(crate) use vertex_array::{Format, Indices, InputRate, VertexArray};

pub(crate) use streaming::{Copier, with_copier};
