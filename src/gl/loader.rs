//! The GL functions that are loaded without glow.

use crate::error::{Error, ErrorKind, Result};
use glow::HasContext;
use std::ffi::{CStr, c_char, c_void};

/// Gives the address of a GL function, or null.
pub(super) type Loader<'a> = &'a mut dyn FnMut(&CStr) -> *const c_void;

/// GL 3.3 functions that glow lacks, or whose wrapper loses something.
pub(super) struct ExtraFunctions {
    pub get_integers_indexed: unsafe extern "system" fn(name: u32, index: u32, integers: *mut i32),
    pub get_query_integer: unsafe extern "system" fn(target: u32, name: u32, integer: *mut i32),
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
                get_query_integer: load_function(loader, c"glGetQueryiv")?,
                is_enabled_indexed: load_function(loader, c"glIsEnabledi")?,
                point_size: load_function(loader, c"glPointSize")?,
                primitive_restart_index: load_function(loader, c"glPrimitiveRestartIndex")?,
                transform_feedback_varyings: load_function(loader, c"glTransformFeedbackVaryings")?,
                unmap_buffer: load_function(loader, c"glUnmapBuffer")?,
            })
        }
    }
}

/// Functions of later versions or of extensions, which glow lacks; `None` where the driver does.
pub(super) struct OptionalFunctions {
    pub polygon_offset_clamp: Option<unsafe extern "system" fn(factor: f32, units: f32, clamp: f32)>,
    pub get_texture_integer: Option<unsafe extern "system" fn(texture: u32, name: u32, integer: *mut i32)>,
    pub get_pipeline_integer: Option<unsafe extern "system" fn(pipeline: u32, name: u32, integer: *mut i32)>,
    pub subroutines: Option<SubroutineFunctions>,
}

pub(super) struct SubroutineFunctions {
    pub get_stage_integer: unsafe extern "system" fn(program: u32, stage: u32, name: u32, integer: *mut i32),
    pub get_choice: unsafe extern "system" fn(stage: u32, location: i32, index: *mut u32),
    pub set_choices: unsafe extern "system" fn(stage: u32, count: i32, indices: *const u32),
}

impl OptionalFunctions {
    /// # Safety
    /// `loader` must give the GL function of each name, or null.
    pub unsafe fn load(gl: &glow::Context, loader: Loader) -> Self {
        // EGL gives an address for any name, so the version or an extension must vouch for each.
        let has_extension = |name| gl.supported_extensions().contains(name);
        let has = |version, extension| {
            (gl.version().major, gl.version().minor) >= version || has_extension(extension)
        };
        let mut functions = Self {
            polygon_offset_clamp: None,
            get_texture_integer: None,
            get_pipeline_integer: None,
            subroutines: None,
        };

        // SAFETY: each field's type is its function's prototype in the GL specification.
        unsafe {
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
                functions.subroutines = SubroutineFunctions::load(loader).ok();
            }
        }
        functions
    }
}

impl SubroutineFunctions {
    /// # Safety
    /// `loader` must give the GL function of each name, or null.
    unsafe fn load(loader: Loader) -> Result<Self> {
        // SAFETY: each field's type is its function's prototype in the GL specification.
        unsafe {
            Ok(Self {
                get_stage_integer: load_function(loader, c"glGetProgramStageiv")?,
                get_choice: load_function(loader, c"glGetUniformSubroutineuiv")?,
                set_choices: load_function(loader, c"glUniformSubroutinesuiv")?,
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
