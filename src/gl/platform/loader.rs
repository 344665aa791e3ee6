//! Loads functions through the host's loader, without glow.

use super::functions::{Functions, SubroutineFunctions};
use crate::error::{Error, ErrorKind, Result};
use crate::gl::profile::Profile;
use glow::HasContext;
use std::ffi::{CStr, c_char, c_void};

/// Gives the address of a GL function, or null.
pub(in crate::gl) type Loader<'a> = &'a mut dyn FnMut(&CStr) -> *const c_void;

const NEEDED: &str = "rigl needs desktop OpenGL 3.3 or OpenGL ES 3.0, or later";

/// Fails if the loader lacks a function of the context's own version.
///
/// # Safety
/// `loader` must give the GL function of each name, or null.
pub(in crate::gl) unsafe fn load_functions(
    gl: &glow::Context,
    profile: &Profile,
    loader: Loader,
) -> Result<Functions> {
    // EGL gives an address for any name, so the version or an extension must vouch for each.
    let has_extension = |name| gl.supported_extensions().contains(name);
    let has = |version, extension| profile.is_desktop_from(version) || has_extension(extension);

    // SAFETY: each field's type is its function's prototype in the GL specification.
    unsafe {
        let mut functions = Functions {
            get_integers_indexed: Some(load_function(loader, c"glGetIntegeri_v")?),
            transform_feedback_varyings: Some(load_function(loader, c"glTransformFeedbackVaryings")?),
            unmap_buffer: Some(load_function(loader, c"glUnmapBuffer")?),
            ..Functions::default()
        };
        if profile.has_indexed_draw_buffers() {
            functions.is_enabled_indexed = Some(load_function(loader, c"glIsEnabledi")?);
        }
        if profile.is_desktop() {
            functions.get_query_integer = Some(load_function(loader, c"glGetQueryiv")?);
            functions.point_size = Some(load_function(loader, c"glPointSize")?);
            functions.primitive_restart_index = Some(load_function(loader, c"glPrimitiveRestartIndex")?);
        }

        if has((4, 6), "GL_ARB_polygon_offset_clamp") {
            functions.polygon_offset_clamp = load_function(loader, c"glPolygonOffsetClamp").ok();
        } else if has_extension("GL_EXT_polygon_offset_clamp") {
            functions.polygon_offset_clamp = load_function(loader, c"glPolygonOffsetClampEXT").ok();
        }
        if has((4, 5), "GL_ARB_direct_state_access") {
            functions.get_texture_integer = load_function(loader, c"glGetTextureParameteriv").ok();
        }
        if has((4, 1), "GL_ARB_separate_shader_objects") {
            functions.get_pipeline_integer = load_function(loader, c"glGetProgramPipelineiv").ok();
        }
        if has((4, 0), "GL_ARB_shader_subroutine") {
            functions.subroutines = load_subroutine_functions(loader).ok();
        }
        Ok(functions)
    }
}

/// Checks a `GL_VERSION` string. `None` means that no context is current.
pub(in crate::gl) fn require_version(version: Option<&str>) -> Result<()> {
    let is_enough = |version: &str| match version.strip_prefix("OpenGL ES ") {
        Some(numbers) => parse_version(numbers) >= (3, 0),
        None => parse_version(version) >= (3, 3),
    };
    let found = match version {
        Some(version) if is_enough(version) => return Ok(()),
        Some(version) => format!("the context is {version:?}"),
        None => String::from("no context is current"),
    };
    Err(Error::new(ErrorKind::Unsupported, format_args!("{NEEDED}, but {found}")))
}

/// The major and the minor number, or 0 for each that is missing.
fn parse_version(version: &str) -> (i32, i32) {
    let mut numbers = version.split(['.', ' ']).map(|number| number.parse().unwrap_or(0));
    let major = numbers.next().unwrap_or(0);
    let minor = numbers.next().unwrap_or(0);
    (major, minor)
}

/// # Safety
/// `loader` must give the GL function of each name, or null.
unsafe fn load_subroutine_functions(loader: Loader) -> Result<SubroutineFunctions> {
    // SAFETY: each field's type is its function's prototype in the GL specification.
    unsafe {
        Ok(SubroutineFunctions {
            get_stage_integer: load_function(loader, c"glGetProgramStageiv")?,
            get_choice: load_function(loader, c"glGetUniformSubroutineuiv")?,
            set_choices: load_function(loader, c"glUniformSubroutinesuiv")?,
        })
    }
}

/// `GL_VERSION`, or `None` if no context is current.
///
/// # Safety
/// `loader` must give the GL function of each name, or null.
pub(in crate::gl) unsafe fn version_string(loader: Loader) -> Result<Option<String>> {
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
        let cause = format!("{NEEDED}, but the loader has no {}", name.to_string_lossy());
        return Err(Error::new(ErrorKind::Unsupported, cause));
    }

    // SAFETY: the address is not null, and the caller vouches for the type.
    Ok(unsafe { std::mem::transmute_copy(&address) })
}
