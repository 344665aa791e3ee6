//! Reads and writes what C pointers point to. A null pointer is an error.
//!
//! The pointer types here have safe methods, because only a C caller can make one that is not null, and the header's rules
//! bind that caller for the length of the call.

use crate::error::{Error, Result, ensure};
use glam::{Mat4, Vec3, Vec4};
use std::ffi::{CStr, c_char};

/// UTF-8 text that ends in NUL.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct RiglString(*const c_char);

/// Points to 3 floats.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct RiglVec3(*const f32);

/// Points to 4 floats.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct RiglVec4(*const f32);

/// Points to 16 floats, by columns.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct RiglMat4(*const f32);

impl RiglString {
    pub(crate) const NULL: Self = Self(std::ptr::null());

    pub(crate) fn read(&self) -> Result<&str> {
        self.read_optional()?.ok_or_else(|| Error::invalid("a string is null"))
    }

    pub(crate) fn read_optional(&self) -> Result<Option<&str>> {
        if self.0.is_null() {
            return Ok(None);
        }
        // SAFETY: the header's rule for strings.
        let string = unsafe { CStr::from_ptr(self.0) };
        string.to_str().map(Some).map_err(Error::invalid)
    }
}

impl RiglVec3 {
    pub(crate) fn read(self) -> Result<Vec3> {
        // SAFETY: the header's rule for this type.
        unsafe { read_slice(self.0, 3) }.map(Vec3::from_slice)
    }

    pub(crate) fn read_optional(self) -> Option<Vec3> {
        (!self.0.is_null()).then(|| self.read().ok())?
    }
}

impl RiglVec4 {
    pub(crate) const NULL: Self = Self(std::ptr::null());

    pub(crate) fn read(self) -> Result<Vec4> {
        // SAFETY: the header's rule for this type.
        unsafe { read_slice(self.0, 4) }.map(Vec4::from_slice)
    }

    pub(crate) fn read_optional(self) -> Option<Vec4> {
        (!self.0.is_null()).then(|| self.read().ok())?
    }
}

impl RiglMat4 {
    pub(crate) const NULL: Self = Self(std::ptr::null());

    pub(crate) fn read(self) -> Result<Mat4> {
        // SAFETY: the header's rule for this type.
        unsafe { read_slice(self.0, 16) }.map(Mat4::from_cols_slice)
    }

    pub(crate) fn read_optional(self) -> Option<Mat4> {
        (!self.0.is_null()).then(|| self.read().ok())?
    }
}

fn check_array<T>(start: *const T, count: usize) -> Result<()> {
    ensure!(count == 0 || !start.is_null(), "a pointer is null");
    ensure!(std::alloc::Layout::array::<T>(count).is_ok(), "an array cannot have {count} elements");
    Ok(())
}

/// # Safety
/// `start` is null or points to `count` values.
pub(crate) unsafe fn read_slice<'a, T>(start: *const T, count: usize) -> Result<&'a [T]> {
    check_array(start, count)?;
    if count == 0 {
        return Ok(&[]);
    }
    // SAFETY: the pointer is not null, and the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts(start, count) })
}

/// Reads an array that the host may leave out, and gives no values if it did.
///
/// # Safety
/// `start` is null or points to `count` values.
pub(crate) unsafe fn read_optional_slice<'a, T>(start: *const T, count: usize) -> Result<&'a [T]> {
    // SAFETY: this function's contract.
    unsafe { read_slice(start, if start.is_null() { 0 } else { count }) }
}

/// Copies an optional array of vectors that have `N` floats each.
///
/// # Safety
/// `start` is null or points to `count` times `N` floats.
pub(crate) unsafe fn read_vectors<const N: usize, Vector: From<[f32; N]>>(
    start: *const f32,
    count: usize,
) -> Result<Vec<Vector>> {
    // SAFETY: this function's contract.
    let vectors = unsafe { read_optional_slice(start.cast::<[f32; N]>(), count) }?;
    Ok(vectors.iter().copied().map(Vector::from).collect())
}

/// Writes as many of `values` as fit, and returns how many there are.
///
/// # Safety
/// `start` is null or has room for `capacity` values.
pub(crate) unsafe fn write_array<T>(
    start: *mut T,
    capacity: usize,
    values: impl ExactSizeIterator<Item = T>,
) -> Result<usize> {
    check_array(start, capacity)?;
    let count = values.len();
    for (index, value) in values.take(capacity).enumerate() {
        // SAFETY: the index is below the capacity that the caller gave.
        unsafe { start.add(index).write(value) };
    }
    Ok(count)
}

/// # Safety
/// `place` is null or has room for the value.
pub(crate) unsafe fn write_value<T>(place: *mut T, value: T) -> Result<()> {
    // SAFETY: this function's contract.
    unsafe { write_array(place, 1, std::iter::once(value)) }?;
    Ok(())
}
