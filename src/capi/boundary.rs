//! The boundary that no error or panic crosses. C sees 0, false, -1 or NaN, and can ask for the message.

use crate::error::Result;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Any of rigl's objects. 0 is never a valid handle. Free each with `rigl_destroy`.
pub type RiglHandle = u64;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Why the last failed call on this thread failed. The text lives until the next one fails.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_last_error() -> *const c_char {
    // The message is gone once the thread has begun to exit.
    let message = LAST_ERROR.try_with(|message| message.borrow().as_ptr());
    message.unwrap_or(c"".as_ptr())
}

/// Runs the body of a C function that returns whether it succeeded.
pub(crate) fn bool_call(body: impl FnOnce() -> Result<()>) -> bool {
    catch_failure(body).is_some()
}

/// Runs the body of a C function that returns a handle, or 0 on failure.
pub(crate) fn handle_call(body: impl FnOnce() -> Result<RiglHandle>) -> RiglHandle {
    catch_failure(body).unwrap_or(0)
}

/// Runs the body of a C function that returns an index or a count, or -1 on failure.
pub(crate) fn index_call(body: impl FnOnce() -> Result<usize>) -> isize {
    catch_failure(body).map_or(-1, |index| index as isize)
}

/// Runs the body of a C function that returns a number, or NaN on failure.
pub(crate) fn float_call(body: impl FnOnce() -> Result<f32>) -> f32 {
    catch_failure(body).unwrap_or(f32::NAN)
}

/// Runs the body of a C function that returns a string, or null on failure.
pub(crate) fn string_call(body: impl FnOnce() -> Result<*const c_char>) -> *const c_char {
    catch_failure(body).unwrap_or(std::ptr::null())
}

/// The text for C, with a space for each NUL in it.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

/// On an error or a panic, keeps the message for [`rigl_last_error`] and returns `None`.
fn catch_failure<T>(body: impl FnOnce() -> Result<T>) -> Option<T> {
    let message = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(value)) => return Some(value),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "a bug in rigl made this call panic".to_owned(),
    };

    // A call from a destructor may come after the message is gone.
    LAST_ERROR.try_with(|last| last.replace(c_string(&message))).ok();
    None
}
