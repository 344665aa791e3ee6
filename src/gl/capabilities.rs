//! What the driver offers.

use super::profile::Profile;
use crate::error::{Error, ErrorKind, Result};
use crate::shader::{ExpandedShader, Preamble, ShaderSource};
use glow::HasContext;
use std::ffi::CStr;

const LEAST_TEXTURE_BUFFER_TEXELS: usize = 65_536;

/// What a [`Renderer`](crate::Renderer) found in its context.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Capabilities {
    /// `GL_RENDERER`.
    pub renderer: String,
    /// Major and minor. WebGL 2 counts as OpenGL ES 3.0.
    pub version: (u32, u32),
    /// Whether the context is OpenGL ES or WebGL. Neither has timestamps, so `gpu_time` stays `None`.
    pub es: bool,
    /// Whether GL clamps depth. If not, rigl flattens a shadow's near casters in the vertex shader.
    pub(crate) depth_clamp: bool,
    /// Whether an sRGB target's encoding can be switched off. If not, such a target needs
    /// [`View::linear_output`](crate::View::linear_output).
    pub srgb_switch: bool,
    /// Whether buffers can stay mapped: GL 4.4 or `GL_ARB_buffer_storage`.
    pub persistent_mapping: bool,
    /// Whether there are compute shaders: desktop GL 4.3.
    pub compute: bool,
    /// `GL_MAX_TEXTURE_BUFFER_SIZE`, or 0 where there are no texture buffers: before ES 3.2, and in WebGL.
    pub texture_buffer_texels: usize,
    /// `GL_MAX_VERTEX_UNIFORM_COMPONENTS`.
    pub(crate) vertex_uniform_components: usize,
    /// `GL_MAX_TEXTURE_SIZE`.
    pub(crate) texture_size: usize,
    /// `GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS`.
    pub(crate) texture_units: usize,
    /// `GL_MAX_SHADER_STORAGE_BLOCK_SIZE`, or 0 before GL 4.3.
    pub(crate) storage_block_bytes: usize,
    /// `GL_MAX_DRAW_BUFFERS`, or 1 where they all share their state.
    pub(super) draw_buffers: u32,
    /// `GL_MAX_CLIP_DISTANCES`.
    pub(super) clip_distances: u32,
    /// Whether each draw buffer has a blend function of its own.
    pub(super) blend_per_buffer: bool,
    /// Whether the driver tells when a program is linked.
    pub(super) parallel_compile: bool,
    /// Whether the host may have called `glClipControl`.
    pub(super) clip_control: bool,
    pub(crate) profile: Profile,
    preamble: Preamble,
    /// Whether the driver may crash on an upload while a buffer texture is bound.
    pub(super) is_apple: bool,
}

impl Capabilities {
    /// Resolves a shader's includes for this context. On ES and WebGL that also gives it the context's `#version` and
    /// high precision. The error for a missing file or a cycle shows the include chain.
    pub fn expand(&self, source: &ShaderSource) -> Result<ExpandedShader> {
        source.expand(&self.preamble)
    }

    /// EGL gives an address for any name, and other loaders may hold back what the version promises. So a
    /// feature needs both its version and `has_function`.
    pub(super) fn query(gl: &glow::Context, mut has_function: impl FnMut(&CStr) -> bool) -> Self {
        let has_extension = |name| gl.supported_extensions().contains(name);
        // SAFETY: each name below has a single value in this version of GL.
        let limit = |name| unsafe { gl.get_parameter_i32(name) }.max(0) as usize;

        // SAFETY: as above.
        let wide_limit =
            |name| usize::try_from(unsafe { gl.get_parameter_i64(name) }.max(0)).unwrap_or(usize::MAX);
        // SAFETY: every context has this string.
        let vendor = unsafe { gl.get_parameter_string(glow::VENDOR) };

        let profile = Profile::query(gl, &vendor);

        // A size below the least that GL allows has overflowed 32 bits.
        let texture_buffer_texels = || match limit(glow::MAX_TEXTURE_BUFFER_SIZE) {
            ..LEAST_TEXTURE_BUFFER_TEXELS => {
                wide_limit(glow::MAX_TEXTURE_BUFFER_SIZE).max(LEAST_TEXTURE_BUFFER_TEXELS)
            }
            texels => texels,
        };

        let has_buffer_storage = profile.is_desktop_from((4, 4)) || has_extension("GL_ARB_buffer_storage");
        let has_storage_blocks = profile.is_desktop_from((4, 3));
        let persistent_mapping = has_buffer_storage && has_function(c"glBufferStorage");
        let compute =
            has_storage_blocks && has_function(c"glDispatchCompute") && has_function(c"glMemoryBarrier");
        let blend_per_buffer = profile.has_indexed_blend_functions()
            && has_function(c"glBlendFuncSeparatei")
            && has_function(c"glBlendEquationSeparatei");

        Self {
            // SAFETY: every context has this string.
            renderer: unsafe { gl.get_parameter_string(glow::RENDERER) },
            version: profile.version,
            es: !profile.is_desktop(),
            depth_clamp: profile.depth_clamp,
            srgb_switch: profile.srgb_switch,
            persistent_mapping,
            compute,
            parallel_compile: [
                "GL_KHR_parallel_shader_compile",
                "GL_ARB_parallel_shader_compile",
                "KHR_parallel_shader_compile",
            ]
            .into_iter()
            .any(has_extension),
            texture_buffer_texels: if profile.has_texture_buffers() { texture_buffer_texels() } else { 0 },
            vertex_uniform_components: limit(glow::MAX_VERTEX_UNIFORM_COMPONENTS),
            texture_size: limit(glow::MAX_TEXTURE_SIZE),
            texture_units: limit(glow::MAX_COMBINED_TEXTURE_IMAGE_UNITS),
            storage_block_bytes: if has_storage_blocks {
                wide_limit(glow::MAX_SHADER_STORAGE_BLOCK_SIZE)
            } else {
                0
            },
            draw_buffers: if profile.has_indexed_draw_buffers() {
                limit(glow::MAX_DRAW_BUFFERS) as u32
            } else {
                1
            },
            clip_distances: if profile.is_desktop() { limit(glow::MAX_CLIP_DISTANCES) as u32 } else { 0 },
            blend_per_buffer,
            clip_control: profile.is_desktop_from((4, 5))
                || has_extension("GL_ARB_clip_control")
                || has_extension("GL_EXT_clip_control"),
            is_apple: cfg!(target_os = "macos") || vendor.starts_with("Apple"),
            preamble: profile.preamble(),
            profile,
        }
    }

    pub(super) fn is_softpipe(&self) -> bool {
        self.renderer == "softpipe"
    }

    /// An error for a feature that needs more than this driver has.
    pub(crate) fn lacks(&self, feature: &str, needed: &str) -> Error {
        let renderer = &self.renderer;
        let api = self.profile.name();
        let cause = format!("{feature} needs {needed}, but {renderer} offers {api} without it");
        Error::new(ErrorKind::Unsupported, cause)
    }
}
