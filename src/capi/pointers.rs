//! Reads what C pointers point to.

use crate::error::ensure;
use crate::{Error, Result};
use glam::Mat4;
use std::ffi::{CStr, c_char};

/// # Safety
/// `start` is null or points to `count` values.
pub(super) unsafe fn slice<'a, T>(start: *const T, count: usize) -> Result<&'a [T]> {
    ensure!(!start.is_null(), "a pointer is null");
    // SAFETY: it is not null, and the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts(start, count) })
}

/// # Safety
/// `start` is null or points to 16 floats.
pub(super) unsafe fn matrix(start: *const f32) -> Result<Mat4> {
    // SAFETY: this function's contract.
    unsafe { slice(start, 16) }.map(Mat4::from_cols_slice)
}

/// # Safety
/// `start` is null or points to a C string.
pub(super) unsafe fn text<'a>(start: *const c_char) -> Result<&'a str> {
    ensure!(!start.is_null(), "a string is null");
    // SAFETY: it is not null, and the caller vouches for the rest.
    unsafe { CStr::from_ptr(start) }.to_str().map_err(Error::invalid)
}
