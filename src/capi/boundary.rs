//! How a failed call is reported to C.

use super::registry::{self};
use std::ffi::c_char;

/// Why the last failed call on this thread failed. The text lives until the next one fails.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_last_error() -> *const c_char {
    registry::LAST_ERROR.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}
