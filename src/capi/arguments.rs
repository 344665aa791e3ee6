//! Reads what C passes, and writes to where it points: arrays, strings, constants, keys, transforms and structs.
//!
//! The pointer types here have safe methods, because only a C caller can make one that is not null, and the header's rules
//! bind that caller for the length of the call. Constants arrive as integers, since C may pass any value.
//!
//! A struct carries its size, so that a later release can add fields. A new field must begin at or after the struct's old
//! size, and not in its old padding.

use super::boundary::bool_call;
use crate::anim::Transform;
use crate::bounds::Aabb;
use crate::error::{Error, Result, ensure};
use crate::handle::sealed::{Query, Queryable};
use crate::handle::{JointId, Key};
use crate::model::Model;
use glam::{Mat4, Quat, Vec3, Vec4};
use std::ffi::{CStr, c_char};

/// No struct will grow past this. A larger size means that the host did not set it.
const LARGEST_SIZE: usize = 4096;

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

/// The value that `table` has for `constant`. `prefix` names the family of constants in the error.
pub(crate) fn choose<T: Copy>(constant: u32, prefix: &str, table: &[(u32, T)]) -> Result<T> {
    let found = table.iter().find(|&&(known, _)| known == constant);
    let unknown = || Error::invalid(format_args!("{constant} is none of the {prefix} constants"));
    found.map(|&(_, value)| value).ok_or_else(unknown)
}

/// Picks a clip, joint, blend shape, part or material. Make one with `rigl_name` or `rigl_index`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RiglKey {
    /// If it is null, `index` counts.
    name: RiglString,
    index: usize,
}

/// A key for the first thing that has this name. The key borrows the string.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_name(name: RiglString) -> RiglKey {
    RiglKey { name, index: usize::MAX }
}

/// A key for the thing at this place in its model's list.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_index(index: usize) -> RiglKey {
    RiglKey { name: RiglString::NULL, index }
}

impl Queryable for RiglKey {
    fn query(&self) -> Query<'_> {
        match self.name.read_optional() {
            Ok(None) => Query::Index(self.index),
            Ok(Some(name)) => Query::Name(name),
            Err(_) => Query::Name("<text that is not UTF-8>"),
        }
    }
}

impl<Id> Key<Id> for RiglKey {}

/// A joint relative to its parent.
#[repr(C)]
#[derive(Debug)]
pub struct RiglTransform {
    translation: [f32; 3],
    /// A unit quaternion: x, y, z, w.
    rotation: [f32; 4],
    scale: [f32; 3],
}

impl RiglTransform {
    pub(crate) fn from_transform(transform: &Transform) -> Self {
        Self {
            translation: transform.translation.to_array(),
            rotation: transform.rotation.to_array(),
            scale: transform.scale.to_array(),
        }
    }

    pub(crate) fn to_transform(&self) -> Transform {
        Transform {
            translation: Vec3::from_array(self.translation),
            rotation: Quat::from_array(self.rotation),
            scale: Vec3::from_array(self.scale),
        }
    }
}

/// A box along the axes.
#[repr(C)]
pub struct RiglAabb {
    min: [f32; 3],
    max: [f32; 3],
}

impl From<Aabb> for RiglAabb {
    fn from(bounds: Aabb) -> Self {
        Self { min: bounds.min.to_array(), max: bounds.max.to_array() }
    }
}

/// Reads a transform that must not be null.
pub(crate) fn read_transform(transform: Option<&RiglTransform>) -> Result<Transform> {
    transform.map(RiglTransform::to_transform).ok_or_else(|| Error::invalid("a transform is null"))
}

/// A `repr(C)` struct whose first field is its size, as a `usize`.
pub(crate) trait Growable: Default {
    /// The function that sets one up, for messages.
    const SET_UP_BY: &'static str;
    /// Its size in the first release that had it. Set this before a field is added.
    const FIRST_SIZE: usize = size_of::<Self>();
}

fn check_size<T: Growable>(size: usize) -> Result<()> {
    let is_possible = (T::FIRST_SIZE..=LARGEST_SIZE).contains(&size) && size.is_multiple_of(align_of::<T>());
    ensure!(
        is_possible,
        "a struct cannot have the size {size}; give its own sizeof, and not a pointer's, to {}",
        T::SET_UP_BY
    );
    Ok(())
}

/// Fields that an older host lacks get their defaults. Those that a newer host has beyond ours must be 0.
///
/// # Safety
/// `from` is null or points to a struct of the size that it states.
pub(crate) unsafe fn read_struct<T: Growable>(from: *const T) -> Result<T> {
    // SAFETY: every version of the struct begins with its size.
    let size = unsafe { read_slice(from.cast::<usize>(), 1) }?[0];
    check_size::<T>(size)?;
    let known = size.min(size_of::<T>());
    // SAFETY: these bytes lie within the stated size.
    let unknown = unsafe { read_slice(from.cast::<u8>().add(known), size - known) }?;
    ensure!(
        unknown.iter().all(|&byte| byte == 0),
        "a struct sets fields that this older version of rigl lacks"
    );

    let mut value = T::default();
    // SAFETY: both have `known` bytes, and the host's fields are valid by the header's rules.
    unsafe { from.cast::<u8>().copy_to_nonoverlapping((&raw mut value).cast(), known) };
    Ok(value)
}

/// Reads options that the host may leave out.
///
/// # Safety
/// As for [`read_struct`].
pub(crate) unsafe fn read_options<T: Growable>(from: *const T) -> Result<T> {
    // SAFETY: this function's contract.
    if from.is_null() { Ok(T::default()) } else { unsafe { read_struct(from) } }
}

/// Writes the fields that the host's struct has, with `size` as the first, and 0 for those that rigl lacks.
///
/// # Safety
/// `to` is null or has room for `size` bytes.
pub(crate) unsafe fn write_struct<T: Growable>(to: *mut T, size: usize, value: &T) -> Result<()> {
    ensure!(!to.is_null(), "a pointer is null");
    check_size::<T>(size)?;
    // SAFETY: no write goes past `size` bytes, and no read past the value.
    unsafe {
        to.cast::<u8>().write_bytes(0, size);
        to.cast::<u8>().copy_from_nonoverlapping(std::ptr::from_ref(value).cast(), size.min(size_of::<T>()));
        to.cast::<usize>().write(size);
    }
    Ok(())
}

/// The body of a C function that sets a struct to its defaults.
///
/// # Safety
/// As for [`write_struct`].
pub(crate) unsafe fn default_call<T: Growable>(to: *mut T, size: usize) -> bool {
    // SAFETY: this function's contract.
    bool_call(|| unsafe { write_struct(to, size, &T::default()) })
}

/// The joint at an index, or none for -1.
pub(super) fn optional_joint(model: &Model, index: isize) -> Result<Option<JointId>> {
    usize::try_from(index).ok().map(|index| model.joints().find(index)).transpose()
}

pub(super) fn index_of(joint: Option<JointId>) -> isize {
    joint.map_or(-1, |joint| joint.index() as isize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[repr(C)]
    struct Grown {
        size: usize,
        old: usize,
        new: usize,
    }

    impl Default for Grown {
        fn default() -> Self {
            Self { size: size_of::<Self>(), old: 1, new: 2 }
        }
    }

    impl Growable for Grown {
        const SET_UP_BY: &'static str = "grown_default";
        const FIRST_SIZE: usize = std::mem::offset_of!(Self, new);
    }

    #[test]
    fn an_older_host_gets_the_defaults_of_new_fields_and_no_write_past_its_struct() {
        let mut older = [0, 0, 99];
        // SAFETY: the array is as large as the struct.
        assert!(unsafe { default_call::<Grown>(older.as_mut_ptr().cast(), Grown::FIRST_SIZE) });
        assert_eq!(older, [Grown::FIRST_SIZE, 1, 99]);

        older[1] = 7;
        // SAFETY: as above.
        let read = unsafe { read_struct::<Grown>(older.as_ptr().cast()) }.unwrap();
        assert_eq!((read.old, read.new), (7, 2));
    }
}
