//! The handle on the host's context. The other files of `gl` add its methods.

use super::capabilities::Capabilities;
use super::platform::functions::Functions;
use super::platform::{Connection, Platform};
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
    /// Whoever made the connection has vouched that its context is current whenever the result is used.
    pub fn new(connection: Connection) -> Self {
        let Connection { capabilities, platform, raw, functions } = connection;
        Self { capabilities, platform, raw, functions, journal: RefCell::default(), not_send: PhantomData }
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
