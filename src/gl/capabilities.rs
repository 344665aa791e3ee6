//! What the driver offers.

use super::Loader;
use crate::{Error, ErrorKind, Result};
use glow::HasContext;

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
    pub(crate) vertex_uniform_components: usize,
    pub(crate) texture_size: usize,
    pub(crate) texture_units: usize,
    pub(crate) storage_block_bytes: usize,
    pub(super) draw_buffers: u32,
    pub(super) clip_distances: u32,
    pub(super) blend_per_buffer: bool,
    pub(super) fixed_restart_index: bool,
}

pub(super) fn require_gl_33(version: Option<&str>) -> Result<()> {
    // GLES strings start with words, and so parse as no version.
    let mut numbers = version.unwrap_or("").split(['.', ' ']).map(|number| number.parse().unwrap_or(0));
    if (numbers.next(), numbers.next()) >= (Some(3), Some(3)) {
        return Ok(());
    }
    let found =
        version.map_or("no context is current".into(), |version| format!("the context is {version:?}"));
    Err(Error::new(
        ErrorKind::Unsupported,
        format_args!("rigl needs desktop OpenGL 3.3 or later, but {found}"),
    ))
}

impl Capabilities {
    pub(super) fn query(gl: &glow::Context, loader: Loader) -> Self {
        let version = (gl.version().major, gl.version().minor);
        let has = |core, extension| version >= core || gl.supported_extensions().contains(extension);
        // EGL gives an address for any name, and other loaders may hold back what the version promises.
        let mut loaded = |name| !loader(name).is_null();
        // SAFETY: each name below has a single value in this version of GL.
        let limit = |name| unsafe { gl.get_parameter_i32(name) }.max(0) as usize;
        Self {
            // SAFETY: every context has this string.
            renderer: unsafe { gl.get_parameter_string(glow::RENDERER) },
            version,
            persistent_mapping: has((4, 4), "GL_ARB_buffer_storage") && loaded(c"glBufferStorage"),
            compute: version >= (4, 3) && loaded(c"glDispatchCompute") && loaded(c"glMemoryBarrier"),
            texture_buffer_texels: limit(glow::MAX_TEXTURE_BUFFER_SIZE),
            vertex_uniform_components: limit(glow::MAX_VERTEX_UNIFORM_COMPONENTS),
            texture_size: limit(glow::MAX_TEXTURE_SIZE),
            texture_units: limit(glow::MAX_COMBINED_TEXTURE_IMAGE_UNITS),
            storage_block_bytes: if version >= (4, 3) {
                limit(glow::MAX_SHADER_STORAGE_BLOCK_SIZE)
            } else {
                0
            },
            draw_buffers: limit(glow::MAX_DRAW_BUFFERS) as u32,
            clip_distances: limit(glow::MAX_CLIP_DISTANCES) as u32,
            blend_per_buffer: version >= (4, 0)
                && loaded(c"glBlendFuncSeparatei")
                && loaded(c"glBlendEquationSeparatei"),
            fixed_restart_index: has((4, 3), "GL_ARB_ES3_compatibility"),
        }
    }

    /// An error for something that needs more than this driver has.
    pub(crate) fn lacks(&self, what: &str, needed: &str) -> Error {
        let Self { renderer, version: (major, minor), .. } = self;
        Error::new(
            ErrorKind::Unsupported,
            format_args!("{what} needs {needed}, but {renderer} offers OpenGL {major}.{minor} without it"),
        )
    }
}
