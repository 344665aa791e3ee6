//! The fixed-function state of a pass: depth, blending and faces.

use super::setting::Setting;
use crate::gl::gl::Gl;

/// Capabilities that would change the picture, and that no pass wants.
const UNWANTED_CAPABILITIES: [u32; 8] = [
    glow::COLOR_LOGIC_OP,
    glow::DITHER,
    glow::LINE_SMOOTH,
    glow::POLYGON_SMOOTH,
    glow::PROGRAM_POINT_SIZE,
    glow::RASTERIZER_DISCARD,
    glow::SAMPLE_COVERAGE,
    glow::SAMPLE_MASK,
];

/// Which fragments of a pass are kept, against the depth that is there. Each holds under reversed depth too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DepthTest {
    /// Those in front, or at the same depth.
    Nearer,
    /// Those behind, which is what an x-ray shows.
    Farther,
    /// Those at the same depth.
    Equal,
    /// All of them.
    Always,
}

/// How a pass's colour joins that of the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Blend {
    /// It replaces it.
    Off,
    /// It lies over it, by its alpha.
    Alpha,
    /// It lies over it, and the shader has multiplied it by its alpha.
    Premultiplied,
    /// It is added, times its alpha. The target keeps its own alpha.
    Add,
    /// It multiplies it. The target keeps its own alpha.
    Multiply,
}

impl Blend {
    /// As a [`Setting::BlendFunction`].
    fn function(self) -> Option<[u32; 6]> {
        use glow::{DST_COLOR, FUNC_ADD, ONE, ONE_MINUS_SRC_ALPHA, SRC_ALPHA, ZERO};
        match self {
            Self::Off => None,
            Self::Alpha => {
                Some([SRC_ALPHA, ONE_MINUS_SRC_ALPHA, ONE, ONE_MINUS_SRC_ALPHA, FUNC_ADD, FUNC_ADD])
            }
            Self::Premultiplied => {
                Some([ONE, ONE_MINUS_SRC_ALPHA, ONE, ONE_MINUS_SRC_ALPHA, FUNC_ADD, FUNC_ADD])
            }
            Self::Add => Some([SRC_ALPHA, ONE, ZERO, ONE, FUNC_ADD, FUNC_ADD]),
            Self::Multiply => Some([DST_COLOR, ZERO, ZERO, ONE, FUNC_ADD, FUNC_ADD]),
        }
    }
}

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
    Front,
}

/// The order of a triangle's corners on screen.
#[derive(Clone, Copy)]
pub(crate) enum Winding {
    CounterClockwise,
    Clockwise,
}

/// What a pass asks of the rasteriser and of the framebuffer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Raster {
    pub color_mask: [bool; 4],
    pub writes_depth: bool,
    pub depth_test: DepthTest,
    pub blend: Blend,
    pub alpha_to_coverage: bool,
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
        self.set_enabled(glow::CULL_FACE, culling != FaceCulling::None);
        self.set(Setting::CullFace, [if culling == FaceCulling::Front { glow::FRONT } else { glow::BACK }]);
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
        self.set(Setting::LineWidth, [1.0_f32.to_bits()]);
        self.set(Setting::PointSize, [1.0_f32.to_bits()]);
    }

    fn set_depth_state(&self, raster: &Raster) {
        // With the test off, GL would write no depth either.
        self.set_enabled(glow::DEPTH_TEST, true);
        self.set_enabled(glow::DEPTH_CLAMP, raster.clamps_depth);
        self.set(Setting::DepthMask, [raster.writes_depth]);

        let bias = raster.depth_bias;
        self.set_enabled(glow::POLYGON_OFFSET_FILL, bias != DepthBias::NONE);
        self.set(Setting::PolygonOffset, [bias.factor.to_bits(), bias.units.to_bits()]);

        // Equal depths pass, so that a pass draws the same after a pre-pass as without one.
        let comparison = match raster.depth_test {
            DepthTest::Nearer if raster.reversed_depth => glow::GEQUAL,
            DepthTest::Nearer => glow::LEQUAL,
            DepthTest::Farther if raster.reversed_depth => glow::LESS,
            DepthTest::Farther => glow::GREATER,
            DepthTest::Equal => glow::EQUAL,
            DepthTest::Always => glow::ALWAYS,
        };
        self.set(Setting::DepthFunction, [comparison]);
    }

    fn set_color_state(&self, raster: &Raster) {
        self.set_enabled(glow::FRAMEBUFFER_SRGB, raster.encodes_srgb);
        self.set_enabled(glow::SAMPLE_ALPHA_TO_COVERAGE, raster.alpha_to_coverage);
        // A sample that is covered is solid. ES cannot say that, but blending keeps at least an opaque target opaque.
        let is_cut_out = raster.alpha_to_coverage && raster.blend == Blend::Off;
        self.set_enabled(glow::SAMPLE_ALPHA_TO_ONE, is_cut_out);
        let over =
            [glow::ONE, glow::ZERO, glow::ONE, glow::ONE_MINUS_SRC_ALPHA, glow::FUNC_ADD, glow::FUNC_ADD];
        let function = if is_cut_out { Some(over) } else { raster.blend.function() };

        for draw_buffer in 0..self.capabilities.draw_buffers {
            self.set(Setting::ColorMask { draw_buffer }, raster.color_mask);
            self.set(Setting::BlendEnabled { draw_buffer }, [function.is_some()]);

            // Before GL 4.0, the first buffer's blend function is that of them all.
            let has_own_function = draw_buffer == 0 || self.capabilities.blend_per_buffer;
            if let Some(function) = function.filter(|_| has_own_function) {
                self.set(Setting::BlendFunction { draw_buffer }, function);
            }
        }
    }
}
