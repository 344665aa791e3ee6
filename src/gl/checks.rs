//! Checks on what goes to glow and what comes back.

use crate::error::{Error, ErrorKind, Result};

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
