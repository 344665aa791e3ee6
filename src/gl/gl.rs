//! The handle on the host's context. The other files of `gl` add its methods.

use super::capabilities::Capabilities;
use super::platform::Platform;
use super::platform::functions::Functions;
#[cfg(not(target_arch = "wasm32"))]
use super::platform::{Loader, load_functions, require_version, version_string};
use super::state::journal::Journal;
use crate::error::{Error, ErrorKind, Result};
use std::cell::RefCell;
use std::marker::PhantomData;

pub(crate) struct Gl {
    pub capabilities: Capabilities,
    pub platform: Platform,
    pub(super) raw: glow::Context,
    pub(super) functions: Functions,
    pub(super) journal: RefCell<Journal>,
    /// A context belongs to one thread.
    not_send: PhantomData<*const ()>,
}

impl Gl {
    fn new(raw: glow::Context, capabilities: Capabilities, functions: Functions, platform: Platform) -> Self {
        Self { capabilities, platform, raw, functions, journal: RefCell::default(), not_send: PhantomData }
    }
}

#[cfg(not(target_arch = "wasm32"))]
impl Gl {
    /// # Safety
    /// `loader` must give the functions of a context that is current on this thread whenever the result is used.
    pub unsafe fn from_loader(loader: Loader) -> Result<Self> {
        // SAFETY: the caller vouches for the loader.
        let version = unsafe { version_string(loader) }?;
        require_version(version.as_deref())?;

        // SAFETY: glow panics without a context or on an old one, and the version check rules both out.
        let raw = unsafe { glow::Context::from_loader_function_cstr(&mut *loader) };
        let capabilities = Capabilities::query(&raw, |name| !loader(name).is_null());
        // SAFETY: the caller vouches for the loader.
        let functions = unsafe { load_functions(&raw, &capabilities.profile, loader) }?;
        Ok(Self::new(raw, capabilities, functions, Platform))
    }

    /// Only WebGL tells of a lost context, and gives it back.
    pub fn restored(&self) -> Result<Option<Self>> {
        Ok(None)
    }
}

#[cfg(target_arch = "wasm32")]
impl Gl {
    pub fn from_webgl2(context: &web_sys::WebGl2RenderingContext) -> Result<Self> {
        Platform::new(context).map(Self::on_platform)
    }

    /// A new handle if the context was lost and is back, and an error while it is lost.
    pub fn restored(&self) -> Result<Option<Self>> {
        self.platform.has_lost_objects().then(|| self.platform.restored().map(Self::on_platform)).transpose()
    }

    fn on_platform(platform: Platform) -> Self {
        let raw = glow::Context::from_webgl2_context(platform.context.clone());
        let capabilities = Capabilities::query(&raw, |_| false);
        Self::new(raw, capabilities, Functions::default(), platform)
    }
}

/// The object that a `glow` constructor made, or its failure as a driver error.
pub(super) fn created<T>(object: Result<T, String>) -> Result<T> {
    object.map_err(|cause| Error::new(ErrorKind::Driver, format_args!("{cause}; is the GL context current?")))
}

/// A buffer's size as the `i32` that glow passes.
pub(super) fn buffer_size(bytes: usize) -> Result<i32> {
    i32::try_from(bytes).map_err(|_| {
        Error::new(ErrorKind::Limit, format_args!("a GL buffer of {bytes} bytes is past the limit of 2 GiB"))
    })
}
