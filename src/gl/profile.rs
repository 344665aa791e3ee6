//! All that differs between desktop OpenGL, OpenGL ES and WebGL.

use super::state::setting::Setting;
use crate::model::TexelFormat;
use crate::shader::Preamble;
use glow::HasContext;

/// WebGL's own unpack parameters.
pub(super) const UNPACK_FLIP_Y_WEBGL: u32 = 0x9240;
pub(super) const UNPACK_PREMULTIPLY_ALPHA_WEBGL: u32 = 0x9241;

/// The types that GLSL ES 3.00 gives a low precision or none.
const ES_30_TYPES: [&str; 17] = [
    "float",
    "int",
    "sampler2D",
    "sampler2DArray",
    "sampler2DArrayShadow",
    "sampler2DShadow",
    "sampler3D",
    "samplerCube",
    "samplerCubeShadow",
    "isampler2D",
    "isampler2DArray",
    "isampler3D",
    "isamplerCube",
    "usampler2D",
    "usampler2DArray",
    "usampler3D",
    "usamplerCube",
];
const ES_32_TYPES: [&str; 3] = ["samplerBuffer", "isamplerBuffer", "usamplerBuffer"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Dialect {
    Desktop,
    Es,
    WebGl,
}

#[derive(Clone, Debug)]
pub(crate) struct Profile {
    dialect: Dialect,
    /// Major and minor. WebGL 2 counts as ES 3.0.
    pub(super) version: (u32, u32),
    pub(super) depth_clamp: bool,
    /// Whether the encoding of an sRGB target can be switched off.
    pub(super) srgb_switch: bool,
    /// Whether `GL_PRIMITIVE_RESTART_FIXED_INDEX` can be switched. WebGL has it always on.
    fixed_restart_switch: bool,
    /// Whether `GL_POLYGON_MODE` may be asked for.
    pub(super) polygon_mode_query: bool,
    /// Whether GLSL ES can be told to take an integer for a float, as desktop GLSL does.
    implicit_conversions: bool,
    /// The best format for compressed images.
    pub(super) block_format: TexelFormat,
}

impl Profile {
    pub(super) fn query(gl: &glow::Context, vendor: &str) -> Self {
        let has_extension = |name| gl.supported_extensions().contains(name);
        let version = (gl.version().major, gl.version().minor);
        let lacking_all = Self {
            dialect: Dialect::WebGl,
            version: (3, 0),
            depth_clamp: false,
            srgb_switch: false,
            fixed_restart_switch: false,
            polygon_mode_query: false,
            implicit_conversions: false,
            block_format: block_format(gl, Dialect::WebGl),
        };
        if cfg!(target_arch = "wasm32") {
            return lacking_all;
        }
        if gl.version().is_embedded {
            return Self {
                dialect: Dialect::Es,
                version,
                depth_clamp: has_extension("GL_EXT_depth_clamp"),
                srgb_switch: has_extension("GL_EXT_sRGB_write_control"),
                fixed_restart_switch: true,
                implicit_conversions: has_extension("GL_EXT_shader_implicit_conversions"),
                block_format: block_format(gl, Dialect::Es),
                ..lacking_all
            };
        }

        // SAFETY: this parameter has a single value.
        let mask = unsafe { gl.get_parameter_i32(glow::CONTEXT_PROFILE_MASK) } as u32;
        let is_core = mask & glow::CONTEXT_CORE_PROFILE_BIT != 0;
        Self {
            dialect: Dialect::Desktop,
            version,
            depth_clamp: true,
            srgb_switch: true,
            fixed_restart_switch: version >= (4, 3) || has_extension("GL_ARB_ES3_compatibility"),
            // Core profiles lack the query before GL 4.5, and AMD's own driver refuses it even then.
            polygon_mode_query: !is_core || (version >= (4, 5) && !vendor.starts_with("ATI")),
            implicit_conversions: false,
            block_format: block_format(gl, Dialect::Desktop),
        }
    }

    /// The API and its version, for messages.
    pub(super) fn name(&self) -> String {
        let (major, minor) = self.version;
        match self.dialect {
            Dialect::Desktop => format!("OpenGL {major}.{minor}"),
            Dialect::Es => format!("OpenGL ES {major}.{minor}"),
            Dialect::WebGl => String::from("WebGL 2"),
        }
    }

    /// Only desktop GL has timestamps, clip distances and a restart index of one's choice.
    pub(super) fn is_desktop(&self) -> bool {
        self.dialect == Dialect::Desktop
    }

    pub(super) fn is_desktop_from(&self, version: (u32, u32)) -> bool {
        self.is_desktop() && self.version >= version
    }

    /// Whether the host's conditional rendering may discard captures and dispatches.
    pub fn may_discard_work(&self) -> bool {
        self.is_desktop()
    }

    pub(super) fn has_texture_buffers(&self) -> bool {
        self.version >= (3, 2)
    }

    /// Whether each draw buffer has a colour mask and a switch for blending of its own.
    pub(super) fn has_indexed_draw_buffers(&self) -> bool {
        self.version >= (3, 2)
    }

    /// Whether each draw buffer has a blend function of its own.
    pub(super) fn has_indexed_blend_functions(&self) -> bool {
        self.version >= if self.is_desktop() { (4, 0) } else { (3, 2) }
    }

    /// Whether buffers can be mapped, and fences waited for.
    pub(super) fn has_mapping(&self) -> bool {
        self.dialect != Dialect::WebGl
    }

    /// Whether `glGetBufferSubData` exists.
    pub(super) fn has_buffer_reads(&self) -> bool {
        self.dialect != Dialect::Es
    }

    /// WebGL refuses to use a buffer that is bound both for a capture and for anything else.
    pub(super) fn isolates_captures(&self) -> bool {
        self.dialect == Dialect::WebGl
    }

    pub fn needs_fragment_shader(&self) -> bool {
        !self.is_desktop()
    }

    /// Whether the context has a setting. The journal passes over those that it lacks.
    pub(super) fn has(&self, setting: Setting) -> bool {
        match setting {
            Setting::Enabled { capability } => self.has_capability(capability),
            Setting::PixelStore { parameter: glow::UNPACK_SWAP_BYTES }
            | Setting::PolygonMode
            | Setting::PointSize
            | Setting::RestartIndex => self.is_desktop(),
            Setting::PixelStore { parameter: UNPACK_FLIP_Y_WEBGL | UNPACK_PREMULTIPLY_ALPHA_WEBGL } => {
                self.dialect == Dialect::WebGl
            }
            Setting::Texture { target, .. } => self.has_texture_target(target),
            _ => true,
        }
    }

    /// All the shaders of an ES program must have one version, so each gets the context's.
    pub(super) fn preamble(&self) -> Preamble {
        if self.is_desktop() {
            return Preamble::default();
        }
        let (major, minor) = self.version;
        let later_types = ES_32_TYPES.iter().filter(|_| self.has_texture_buffers());
        let types = ES_30_TYPES.iter().chain(later_types);
        Preamble {
            version: Some(format!("#version {major}{minor}0 es")),
            extension: self
                .implicit_conversions
                .then_some("#extension GL_EXT_shader_implicit_conversions : enable"),
            declarations: types.map(|name| format!("precision highp {name};")).collect(),
        }
    }

    fn has_capability(&self, capability: u32) -> bool {
        match capability {
            glow::COLOR_LOGIC_OP
            | glow::LINE_SMOOTH
            | glow::POLYGON_SMOOTH
            | glow::PRIMITIVE_RESTART
            | glow::PROGRAM_POINT_SIZE
            | glow::SAMPLE_ALPHA_TO_ONE => self.is_desktop(),
            glow::DEPTH_CLAMP => self.depth_clamp,
            glow::FRAMEBUFFER_SRGB => self.srgb_switch,
            glow::PRIMITIVE_RESTART_FIXED_INDEX => self.fixed_restart_switch,
            glow::SAMPLE_MASK => self.version >= (3, 1),
            _ => true,
        }
    }

    fn has_texture_target(&self, target: u32) -> bool {
        target != glow::TEXTURE_BUFFER || self.has_texture_buffers()
    }
}

/// Desktop drivers that list ASTC or ETC2 mostly unpack them, so there only the BC formats count.
fn block_format(gl: &glow::Context, dialect: Dialect) -> TexelFormat {
    let has_any = |names: &[&str]| names.iter().any(|&name| gl.supported_extensions().contains(name));
    let has_bc7 = has_any(&[
        "GL_ARB_texture_compression_bptc",
        "GL_EXT_texture_compression_bptc",
        "EXT_texture_compression_bptc",
    ]);
    let has_astc = has_any(&["GL_KHR_texture_compression_astc_ldr", "WEBGL_compressed_texture_astc"]);
    // macOS has the sRGB forms too, although it does not list `GL_EXT_texture_sRGB`.
    let has_bc3 = has_any(&["GL_EXT_texture_compression_s3tc", "WEBGL_compressed_texture_s3tc"])
        && (dialect == Dialect::Desktop || has_any(&["WEBGL_compressed_texture_s3tc_srgb"]));

    if has_bc7 {
        TexelFormat::Bc7
    } else if has_astc && dialect != Dialect::Desktop {
        TexelFormat::Astc
    } else if dialect == Dialect::Es || has_any(&["WEBGL_compressed_texture_etc"]) {
        TexelFormat::Etc2
    } else if has_bc3 {
        TexelFormat::Bc3
    } else {
        TexelFormat::Rgba8
    }
}
