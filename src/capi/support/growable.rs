//! Structs that carry their size, so that a later release can add fields at their end.
//!
//! A new field must begin at or after the struct's old size, and not in its old padding.

use super::boundary::bool_call;
use super::pointers::read_slice;
use crate::error::{Result, ensure};

/// No struct will grow past this. A larger size means that the host did not set it.
const LARGEST_SIZE: usize = 4096;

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
