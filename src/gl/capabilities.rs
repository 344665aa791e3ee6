//! What the driver offers.

use super::loader::Loader;
use crate::error::{Error, ErrorKind, Result};
use glow::HasContext;

const LEAST_TEXTURE_BUFFER_TEXELS: usize = 65_536;

/// What a [`Renderer`](crate::Renderer) found in its context.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Capabilities {
    /// `GL_RENDERER`.
    pub renderer: String,
    /// Major and minor.
    pub version: (u32, u32),
    /// Whether buffers can stay mapped: GL 4.4 or `GL_ARB_buffer_storage`.
    pub persistent_mapping: bool,
    /// Whether there are compute shaders: GL 4.3.
    pub compute: bool,
    /// `GL_MAX_TEXTURE_BUFFER_SIZE`.
    pub texture_buffer_texels: usize,
    /// `GL_MAX_VERTEX_UNIFORM_COMPONENTS`.
    pub(crate) vertex_uniform_components: usize,
    /// `GL_MAX_TEXTURE_SIZE`.
    pub(crate) texture_size: usize,
    /// `GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS`.
    pub(crate) texture_units: usize,
    /// `GL_MAX_SHADER_STORAGE_BLOCK_SIZE`, or 0 before GL 4.3.
    pub(crate) storage_block_bytes: usize,
    /// `GL_MAX_DRAW_BUFFERS`.
    pub(super) draw_buffers: u32,
    /// `GL_MAX_CLIP_DISTANCES`.
    pub(super) clip_distances: u32,
    /// Whether each draw buffer has a blend function of its own.
    pub(super) blend_per_buffer: bool,
    /// Whether `GL_PRIMITIVE_RESTART_FIXED_INDEX` exists.
    pub(super) fixed_restart_index: bool,
    /// Whether `GL_POLYGON_MODE` may be asked for.
    pub(super) polygon_mode_query: bool,
    /// Whether the driver may crash on an upload while a buffer texture is bound.
    pub(super) is_apple: bool,
}

impl Capabilities {
    pub(super) fn query(gl: &glow::Context, loader: Loader) -> Self {
        let version = (gl.version().major, gl.version().minor);
        let has_extension = |name| gl.supported_extensions().contains(name);
        // EGL gives an address for any name, and other loaders may hold back what the version promises.
        let mut has_function = |name| !loader(name).is_null();
        // SAFETY: each name below has a single value in this version of GL.
        let limit = |name| unsafe { gl.get_parameter_i32(name) }.max(0) as usize;

        // SAFETY: as above.
        let wide_limit =
            |name| usize::try_from(unsafe { gl.get_parameter_i64(name) }.max(0)).unwrap_or(usize::MAX);
        // SAFETY: every context has this string.
        let vendor = unsafe { gl.get_parameter_string(glow::VENDOR) };

        // Core profiles lack the query before GL 4.5, and AMD's own driver refuses it even then.
        let is_core = limit(glow::CONTEXT_PROFILE_MASK) & glow::CONTEXT_CORE_PROFILE_BIT as usize != 0;
        let polygon_mode_query = !is_core || (version >= (4, 5) && !vendor.starts_with("ATI"));
        // A size below the least that GL allows has overflowed 32 bits.
        let texture_buffer_texels = match limit(glow::MAX_TEXTURE_BUFFER_SIZE) {
            ..LEAST_TEXTURE_BUFFER_TEXELS => {
                wide_limit(glow::MAX_TEXTURE_BUFFER_SIZE).max(LEAST_TEXTURE_BUFFER_TEXELS)
            }
            texels => texels,
        };

        let has_buffer_storage = version >= (4, 4) || has_extension("GL_ARB_buffer_storage");
        let has_storage_blocks = version >= (4, 3);
        let persistent_mapping = has_buffer_storage && has_function(c"glBufferStorage");
        let compute =
            version >= (4, 3) && has_function(c"glDispatchCompute") && has_function(c"glMemoryBarrier");
        let blend_per_buffer = version >= (4, 0)
            && has_function(c"glBlendFuncSeparatei")
            && has_function(c"glBlendEquationSeparatei");

        Self {
            // SAFETY: every context has this string.
            renderer: unsafe { gl.get_parameter_string(glow::RENDERER) },
            version,
            persistent_mapping,
            compute,
            texture_buffer_texels,
            vertex_uniform_components: limit(glow::MAX_VERTEX_UNIFORM_COMPONENTS),
            texture_size: limit(glow::MAX_TEXTURE_SIZE),
            texture_units: limit(glow::MAX_COMBINED_TEXTURE_IMAGE_UNITS),
            storage_block_bytes: if has_storage_blocks {
                wide_limit(glow::MAX_SHADER_STORAGE_BLOCK_SIZE)
            } else {
                0
            },
            draw_buffers: limit(glow::MAX_DRAW_BUFFERS) as u32,
            clip_distances: limit(glow::MAX_CLIP_DISTANCES) as u32,
            blend_per_buffer,
            fixed_restart_index: version >= (4, 3) || has_extension("GL_ARB_ES3_compatibility"),
            polygon_mode_query,
            is_apple: cfg!(target_os = "macos") || vendor.starts_with("Apple"),
        }
    }

    pub(super) fn is_softpipe(&self) -> bool {
        self.renderer == "softpipe"
    }

    /// An error for a feature that needs more than this driver has.
    pub(crate) fn lacks(&self, feature: &str, needed: &str) -> Error {
        let renderer = &self.renderer;
        let (major, minor) = self.version;
        let cause =
            format!("{feature} needs {needed}, but {renderer} offers OpenGL {major}.{minor} without it");
        Error::new(ErrorKind::Unsupported, cause)
    }
}

/// Checks a `GL_VERSION` string. `None` means that no context is current.
pub(super) fn require_gl_33(version: Option<&str>) -> Result<()> {
    let found = match version {
        Some(version) if parse_version(version) >= (3, 3) => return Ok(()),
        Some(version) => format!("the context is {version:?}"),
        None => String::from("no context is current"),
    };
    let cause = format!("rigl needs desktop OpenGL 3.3 or later, but {found}");
    Err(Error::new(ErrorKind::Unsupported, cause))
}

/// The major and the minor number. GLES strings start with words, and so give version 0.
fn parse_version(version: &str) -> (i32, i32) {
    let mut numbers = version.split(['.', ' ']).map(|number| number.parse().unwrap_or(0));
    let major = numbers.next().unwrap_or(0);
    let minor = numbers.next().unwrap_or(0);
    (major, minor)
}
