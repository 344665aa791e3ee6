//! Reads what C pointers point to. A null pointer is an error.

use crate::error::{Error, Result, ensure};
use glam::Mat4;
use std::ffi::{CStr, c_char};

const FLOATS_PER_MATRIX: usize = 16;

/// # Safety
/// `start` is null or points to `count` values.
pub(super) unsafe fn read_slice<'a, T>(start: *const T, count: usize) -> Result<&'a [T]> {
    ensure!(!start.is_null(), "a pointer is null");
    // SAFETY: the pointer is not null, and the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts(start, count) })
}

/// # Safety
/// `start` is null or points to 16 floats.
pub(super) unsafe fn read_matrix(start: *const f32) -> Result<Mat4> {
    // SAFETY: this function's contract.
    let columns = unsafe { read_slice(start, FLOATS_PER_MATRIX) }?;
    Ok(Mat4::from_cols_slice(columns))
}

/// # Safety
/// `start` is null or points to a C string.
pub(super) unsafe fn read_str<'a>(start: *const c_char) -> Result<&'a str> {
    ensure!(!start.is_null(), "a string is null");
    // SAFETY: the pointer is not null, and the caller vouches for the rest.
    let string = unsafe { CStr::from_ptr(start) };
    string.to_str().map_err(Error::invalid)
}
