//! Safe calls over one GL context. Knows nothing of rigs, and holds the library's GL `unsafe`.
//!
//! Every block here relies on the contract of [`Gl::new`]: the context is current, and has GL 3.3.
//! A `SAFETY` comment adds only what else a call needs.

mod capabilities;
mod draw;
#[cfg(feature = "headless")]
mod headless;
mod objects;
mod programs;
mod state;
mod streaming;
mod timer;

pub use capabilities::Capabilities;
pub(crate) use draw::{Format, IdleTarget, Indices, Primitive, VertexArray};
#[cfg(feature = "headless")]
pub use headless::Headless;
pub(crate) use objects::buffer::Buffer;
pub(crate) use objects::texture::{SamplerObject, TextureObject};
pub(crate) use programs::link::{Program, Stage, Uniform};
pub(crate) use programs::reflection::{Declared, UniformType};
pub(crate) use state::guard::Raster;
pub(crate) use streaming::ring::Ring;
pub use streaming::ring::UploadMode;
pub(crate) use streaming::stream::{Span, Stream, StreamKind, Texel};
pub(crate) use timer::Timer;

use crate::{Error, ErrorKind, Result};
use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_void};

pub(crate) struct Gl {
    raw: glow::Context,
    missing: MissingFunctions,
    pub capabilities: Capabilities,
    journal: RefCell<state::guard::Journal>,
    /// A context belongs to one thread.
    not_send: std::marker::PhantomData<*const ()>,
}

/// GL 3.3 functions that glow lacks, or whose wrapper loses something.
struct MissingFunctions {
    get_integers_indexed: unsafe extern "system" fn(u32, u32, *mut i32),
    is_enabled_indexed: unsafe extern "system" fn(u32, u32) -> u8,
    point_size: unsafe extern "system" fn(f32),
    primitive_restart_index: unsafe extern "system" fn(u32),
    /// glow frees the names before the link, and NVIDIA on Windows reads them then.
    transform_feedback_varyings: unsafe extern "system" fn(u32, i32, *const *const c_char, u32),
    /// glow drops the result.
    unmap_buffer: unsafe extern "system" fn(u32) -> u8,
}

type Loader<'a> = &'a mut dyn FnMut(&CStr) -> *const c_void;

impl Gl {
    /// # Safety
    /// `loader` must give the functions of a context that is current on this thread whenever the
    /// result is used.
    pub unsafe fn new(loader: Loader) -> Result<Self> {
        // SAFETY: each type is its function's prototype in the GL specification. glow panics without
        // a context or on an old one, so the version is checked before it loads.
        unsafe {
            let get_string: unsafe extern "system" fn(u32) -> *const c_char = load(loader, c"glGetString")?;
            let version = get_string(glow::VERSION);
            let version = (!version.is_null()).then(|| CStr::from_ptr(version).to_string_lossy());
            capabilities::require_gl_33(version.as_deref())?;
            let missing = MissingFunctions {
                get_integers_indexed: load(loader, c"glGetIntegeri_v")?,
                is_enabled_indexed: load(loader, c"glIsEnabledi")?,
                point_size: load(loader, c"glPointSize")?,
                primitive_restart_index: load(loader, c"glPrimitiveRestartIndex")?,
                transform_feedback_varyings: load(loader, c"glTransformFeedbackVaryings")?,
                unmap_buffer: load(loader, c"glUnmapBuffer")?,
            };
            let raw = glow::Context::from_loader_function_cstr(&mut *loader);
            let capabilities = Capabilities::query(&raw, loader);
            Ok(Self {
                raw,
                missing,
                capabilities,
                journal: RefCell::default(),
                not_send: std::marker::PhantomData,
            })
        }
    }
}

/// # Safety
/// `F` must be the named function's pointer type.
unsafe fn load<F>(loader: Loader, name: &CStr) -> Result<F> {
    let address = loader(name);
    if address.is_null() {
        let cause = format!("rigl needs OpenGL 3.3, but the loader has no {}", name.to_string_lossy());
        return Err(Error::new(ErrorKind::Unsupported, cause));
    }
    // SAFETY: the address is not null, and the caller vouches for the type.
    Ok(unsafe { std::mem::transmute_copy(&address) })
}

fn created<T>(object: Result<T, String>) -> Result<T> {
    object.map_err(|cause| Error::new(ErrorKind::Driver, format_args!("{cause}; is the GL context current?")))
}

/// glow passes sizes as `i32`.
fn byte_count(bytes: usize) -> Result<i32> {
    let too_large = |_| {
        Error::new(ErrorKind::Limit, format_args!("a GL buffer of {bytes} bytes is past the limit of 2 GiB"))
    };
    bytes.try_into().map_err(too_large)
}
