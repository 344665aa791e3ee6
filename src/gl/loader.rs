//! The GL functions that are loaded without glow.

use crate::error::{Error, ErrorKind, Result};
use std::ffi::{CStr, c_char, c_void};

/// Gives the address of a GL function, or null.
pub(super) type Loader<'a> = &'a mut dyn FnMut(&CStr) -> *const c_void;

/// GL 3.3 functions that glow lacks, or whose wrapper loses something.
pub(super) struct ExtraFunctions {
    pub get_integers_indexed: unsafe extern "system" fn(name: u32, index: u32, integers: *mut i32),
    pub is_enabled_indexed: unsafe extern "system" fn(capability: u32, index: u32) -> u8,
    pub point_size: unsafe extern "system" fn(size: f32),
    pub primitive_restart_index: unsafe extern "system" fn(index: u32),
    /// glow frees the names before the link, and NVIDIA on Windows reads them then.
    pub transform_feedback_varyings:
        unsafe extern "system" fn(program: u32, count: i32, names: *const *const c_char, mode: u32),
    /// glow drops the result.
    pub unmap_buffer: unsafe extern "system" fn(target: u32) -> u8,
}

impl ExtraFunctions {
    /// # Safety
    /// `loader` must give the GL function of each name, or null.
    pub unsafe fn load(loader: Loader) -> Result<Self> {
        // SAFETY: each field's type is its function's prototype in the GL specification.
        unsafe {
            Ok(Self {
                get_integers_indexed: load_function(loader, c"glGetIntegeri_v")?,
                is_enabled_indexed: load_function(loader, c"glIsEnabledi")?,
                point_size: load_function(loader, c"glPointSize")?,
                primitive_restart_index: load_function(loader, c"glPrimitiveRestartIndex")?,
                transform_feedback_varyings: load_function(loader, c"glTransformFeedbackVaryings")?,
                unmap_buffer: load_function(loader, c"glUnmapBuffer")?,
            })
        }
    }
}

/// `GL_VERSION`, or `None` if no context is current.
///
/// # Safety
/// `loader` must give the GL function of each name, or null.
pub(super) unsafe fn version_string(loader: Loader) -> Result<Option<String>> {
    type GetString = unsafe extern "system" fn(name: u32) -> *const c_char;

    // SAFETY: the type is the function's prototype, and what it returns is null or a C string.
    unsafe {
        let get_string: GetString = load_function(loader, c"glGetString")?;
        let version = get_string(glow::VERSION);
        if version.is_null() {
            return Ok(None);
        }
        Ok(Some(CStr::from_ptr(version).to_string_lossy().into_owned()))
    }
}

/// # Safety
/// `F` must be the named function's pointer type.
unsafe fn load_function<F>(loader: Loader, name: &CStr) -> Result<F> {
    let address = loader(name);
    if address.is_null() {
        let cause = format!("rigl needs OpenGL 3.3, but the loader has no {}", name.to_string_lossy());
        return Err(Error::new(ErrorKind::Unsupported, cause));
    }

    // SAFETY: the address is not null, and the caller vouches for the type.
    Ok(unsafe { std::mem::transmute_copy(&address) })
}
