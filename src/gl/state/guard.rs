//! The state guard.
//!
//! All context state is changed through [`Gl::set`], which notes the host's value on first use and
//! skips redundant calls. What is restored therefore cannot fall behind what is changed.

use crate::gl::Gl;
use crate::gl::state::setting::{Setting, Value, value};
use foldhash::HashMap;
use glow::HasContext;

#[derive(Default)]
pub(in crate::gl) struct Journal {
    keeps_host_state: bool,
    /// What to go back to, in the order of first use.
    originals: Vec<(Setting, Value)>,
    /// Every setting used under the guard, with its value where that is known.
    current: HashMap<Setting, Option<Value>>,
}

/// While this lives, state may be changed. Dropping it puts the host's state back.
pub(crate) struct Guard<'a>(&'a Gl);

/// The fixed-function state of a pass.
#[derive(Clone, Copy)]
pub(crate) struct Raster {
    pub writes_color: bool,
    pub writes_depth: bool,
    pub tests_depth: bool,
    pub blends: bool,
    pub reversed_depth: bool,
    pub clamps_depth: bool,
    pub encodes_srgb: bool,
    /// Polygon offset factor and units.
    pub depth_bias: [f32; 2],
}

/// Capabilities that would change the picture, and that no pass wants.
const UNWANTED: [u32; 10] = [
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

impl Gl {
    /// Without `keeps_host_state` nothing is read, and only rigl's own objects are unbound at the end.
    pub fn guard(&self, keeps_host_state: bool) -> Guard<'_> {
        self.journal.borrow_mut().keeps_host_state = keeps_host_state;
        Guard(self)
    }

    pub(in crate::gl) fn set(&self, setting: Setting, wanted: Value) {
        let known = self.journal.borrow().current.get(&setting).copied();
        if known == Some(Some(wanted)) {
            return;
        }
        // What a setting goes through is noted before it, and so restored after it.
        match setting {
            Setting::Texture(unit, _) | Setting::Sampler(unit) => {
                self.set(Setting::ActiveUnit, value([unit]))
            }
            Setting::BufferRange(target, _) => self.set(Setting::Buffer(target), value([wanted[0]])),
            _ => {}
        }
        let mut journal = self.journal.borrow_mut();
        let mut actual = known.flatten();
        if known.is_none() {
            // Only the host knows its framebuffer, so that is put back even when nothing else is.
            actual =
                (journal.keeps_host_state || setting == Setting::DrawFramebuffer).then(|| self.read(setting));
            journal
                .originals
                .extend(actual.or(setting.is_binding().then_some([0; 6])).map(|value| (setting, value)));
        }
        journal.current.insert(setting, Some(wanted));
        if actual != Some(wanted) {
            self.write(setting, wanted);
        }
    }

    /// Gives a setting back its value from before the guard.
    pub(in crate::gl) fn put_back(&self, setting: Setting) {
        let original = self
            .journal
            .borrow()
            .originals
            .iter()
            .find(|(other, _)| *other == setting)
            .map(|&(_, value)| value);
        original.inspect(|&original| self.set(setting, original));
    }

    /// Deleting an object unbinds it, and its name may be given out again.
    pub(in crate::gl) fn forget_bindings(&self) {
        let mut journal = self.journal.borrow_mut();
        journal
            .current
            .iter_mut()
            .filter(|(setting, _)| setting.is_binding())
            .for_each(|(_, known)| *known = None);
    }

    pub(in crate::gl) fn enable(&self, capability: u32, on: bool) {
        self.set(Setting::Enabled(capability), value([on]));
    }

    pub fn set_raster(&self, raster: &Raster) {
        let clip_distances = (0..self.capabilities.clip_distances).map(|index| glow::CLIP_DISTANCE0 + index);
        UNWANTED.into_iter().chain(clip_distances).for_each(|capability| self.enable(capability, false));
        self.enable(glow::DEPTH_TEST, raster.tests_depth);
        self.enable(glow::DEPTH_CLAMP, raster.clamps_depth);
        self.enable(glow::FRAMEBUFFER_SRGB, raster.encodes_srgb);
        self.enable(glow::POLYGON_OFFSET_FILL, raster.depth_bias != [0.0; 2]);
        self.set(Setting::PolygonOffset, value(raster.depth_bias.map(f32::to_bits)));
        self.set(Setting::PolygonMode, value([glow::FILL; 2]));
        self.set(Setting::CullFace, value([glow::BACK]));
        self.set(Setting::LineWidth, value([1f32.to_bits()]));
        self.set(Setting::PointSize, value([1f32.to_bits()]));
        self.set(Setting::DepthMask, value([raster.writes_depth]));
        // Equal depths pass, so that a pass draws the same after a pre-pass as without one.
        self.set(
            Setting::DepthFunction,
            value([if raster.reversed_depth { glow::GEQUAL } else { glow::LEQUAL }]),
        );
        for buffer in 0..self.capabilities.draw_buffers {
            self.set(Setting::ColorMask(buffer), value([raster.writes_color; 4]));
            self.set(Setting::BlendEnabled(buffer), value([raster.blends]));
            if raster.blends && (buffer == 0 || self.capabilities.blend_per_buffer) {
                let (behind, add) = (glow::ONE_MINUS_SRC_ALPHA, glow::FUNC_ADD);
                self.set(
                    Setting::BlendFunction(buffer),
                    value([glow::SRC_ALPHA, behind, glow::ONE, behind, add, add]),
                );
            }
        }
    }

    pub fn set_faces(&self, culls_back: bool, clockwise: bool) {
        self.enable(glow::CULL_FACE, culls_back);
        self.set(Setting::FrontFace, value([if clockwise { glow::CW } else { glow::CCW }]));
    }
}

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        let gl = self.0;
        let next = || gl.journal.borrow_mut().originals.pop();
        while let Some((setting, mut original)) = next() {
            // A program that the host deleted while it was in use went away when rigl replaced it.
            if let (Setting::Program, Some(name)) = (setting, std::num::NonZeroU32::new(original[0] as u32)) {
                // SAFETY: any name may be asked about.
                original[0] *= i64::from(unsafe { gl.raw.is_program(glow::NativeProgram(name)) });
            }
            gl.set(setting, original);
        }
        gl.journal.borrow_mut().current.clear();
    }
}
