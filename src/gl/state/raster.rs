//! The fixed-function state of a pass: depth, blending and faces.

use super::setting::Setting;
use crate::gl::context::Gl;

/// Capabilities that would change the picture, and that no pass wants.
const UNWANTED_CAPABILITIES: [u32; 10] = [
    glow::COLOR_LOGIC_OP,
    glow::DITHER,
    glow::LINE_SMOOTH,
    glow::POLYGON_SMOOTH,
    glow::PROGRAM_POINT_SIZE,
    glow::RASTERIZER_DISCARD,
    glow::SAMPLE_ALPHA_TO_COVERAGE,
    glow::SAMPLE_ALPHA_TO_ONE,
    glow::SAMPLE_COVERAGE,
    glow::SAMPLE_MASK,
];

/// The "over" operator for colours that are not premultiplied, as a [`Setting::BlendFunction`].
const ALPHA_BLENDING: [u32; 6] = [
    glow::SRC_ALPHA,
    glow::ONE_MINUS_SRC_ALPHA,
    glow::ONE,
    glow::ONE_MINUS_SRC_ALPHA,
    glow::FUNC_ADD,
    glow::FUNC_ADD,
];

/// The arguments of `glPolygonOffset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DepthBias {
    /// Scales a polygon's depth slope.
    pub factor: f32,
    /// In the smallest steps that the depth buffer resolves.
    pub units: f32,
}

impl DepthBias {
    pub const NONE: Self = Self { factor: 0.0, units: 0.0 };
}

/// Which faces are left undrawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FaceCulling {
    None,
    Back,
}

/// The order of a triangle's corners on screen.
#[derive(Clone, Copy)]
pub(crate) enum Winding {
    CounterClockwise,
    Clockwise,
}

/// What a pass asks of the rasteriser and of the framebuffer.
#[derive(Clone, Copy)]
pub(crate) struct Raster {
    pub writes_color: bool,
    pub writes_depth: bool,
    pub tests_depth: bool,
    pub blends: bool,
    pub reversed_depth: bool,
    pub clamps_depth: bool,
    pub encodes_srgb: bool,
    pub depth_bias: DepthBias,
}

impl Gl {
    pub fn set_raster(&self, raster: &Raster) {
        self.show_host_buffer_textures();
        self.set_common_state();
        self.set_depth_state(raster);
        self.set_color_state(raster);
    }

    pub fn set_faces(&self, culling: FaceCulling, front: Winding) {
        let winding = match front {
            Winding::CounterClockwise => glow::CCW,
            Winding::Clockwise => glow::CW,
        };
        self.set_enabled(glow::CULL_FACE, culling == FaceCulling::Back);
        self.set(Setting::FrontFace, [winding]);
    }

    /// Overrides whatever the host left in the state that is the same for every pass.
    fn set_common_state(&self) {
        for capability in UNWANTED_CAPABILITIES {
            self.disable(capability);
        }
        for index in 0..self.capabilities.clip_distances {
            self.disable(glow::CLIP_DISTANCE0 + index);
        }

        // What cannot be read cannot be put back, and is inherited.
        if self.capabilities.profile.polygon_mode_query || !self.keeps_host_state() {
            self.set(Setting::PolygonMode, [glow::FILL, glow::FILL]);
        }
        self.set(Setting::CullFace, [glow::BACK]);
        self.set(Setting::LineWidth, [1.0_f32.to_bits()]);
        self.set(Setting::PointSize, [1.0_f32.to_bits()]);
    }

    fn set_depth_state(&self, raster: &Raster) {
        self.set_enabled(glow::DEPTH_TEST, raster.tests_depth);
        self.set_enabled(glow::DEPTH_CLAMP, raster.clamps_depth);
        self.set(Setting::DepthMask, [raster.writes_depth]);

        let bias = raster.depth_bias;
        self.set_enabled(glow::POLYGON_OFFSET_FILL, bias != DepthBias::NONE);
        self.set(Setting::PolygonOffset, [bias.factor.to_bits(), bias.units.to_bits()]);

        // Equal depths pass, so that a pass draws the same after a pre-pass as without one.
        let comparison = if raster.reversed_depth { glow::GEQUAL } else { glow::LEQUAL };
        self.set(Setting::DepthFunction, [comparison]);
    }

    fn set_color_state(&self, raster: &Raster) {
        self.set_enabled(glow::FRAMEBUFFER_SRGB, raster.encodes_srgb);

        for draw_buffer in 0..self.capabilities.draw_buffers {
            self.set(Setting::ColorMask { draw_buffer }, [raster.writes_color; 4]);
            self.set(Setting::BlendEnabled { draw_buffer }, [raster.blends]);

            // Before GL 4.0, the first buffer's blend function is that of them all.
            let has_own_function = draw_buffer == 0 || self.capabilities.blend_per_buffer;
            if raster.blends && has_own_function {
                self.set(Setting::BlendFunction { draw_buffer }, ALPHA_BLENDING);
            }
        }
    }
}
