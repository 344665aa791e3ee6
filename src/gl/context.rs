//! The handle on the host's context. The other files of `gl` add its methods.

use super::capabilities::{Capabilities, require_gl_33};
use super::loader::{ExtraFunctions, Loader, OptionalFunctions, version_string};
use super::state::journal::Journal;
use crate::error::Result;
use std::cell::RefCell;
use std::marker::PhantomData;

pub(crate) struct Gl {
    pub capabilities: Capabilities,
    pub(super) raw: glow::Context,
    pub(super) extra: ExtraFunctions,
    pub(super) optional: OptionalFunctions,
    pub(super) journal: RefCell<Journal>,
    /// A context belongs to one thread.
    not_send: PhantomData<*const ()>,
}

impl Gl {
    /// # Safety
    /// `loader` must give the functions of a context that is current on this thread whenever the
    /// result is used.
    pub unsafe fn new(loader: Loader) -> Result<Self> {
        // SAFETY: the caller vouches for the loader.
        let version = unsafe { version_string(loader) }?;
        require_gl_33(version.as_deref())?;

        // SAFETY: the caller vouches for the loader.
        let extra = unsafe { ExtraFunctions::load(loader) }?;
        // SAFETY: glow panics without a context or on an old one, and the version check rules both out.
        let raw = unsafe { glow::Context::from_loader_function_cstr(&mut *loader) };
        // SAFETY: the caller vouches for the loader.
        let optional = unsafe { OptionalFunctions::load(&raw, loader) };
        let capabilities = Capabilities::query(&raw, loader);

        Ok(Self { capabilities, raw, extra, optional, journal: RefCell::default(), not_send: PhantomData })
    }
}
