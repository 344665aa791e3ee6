//! Points drawing at one of rigl's framebuffers for longer than a guard lives, so that the host can draw there too.

use super::setting::{Setting, Value, to_value};
use crate::gl::context::Gl;
use crate::gl::platform::Name;
use glow::HasContext;

const SETTINGS: [Setting; 4] = [
    Setting::DrawFramebuffer,
    Setting::Viewport,
    Setting::DepthRange,
    Setting::Enabled { capability: glow::SCISSOR_TEST },
];

/// Where the host was drawing. Give it back with [`Gl::end_redirection`].
#[must_use]
pub(crate) struct HostTarget([Value; SETTINGS.len()]);

/// No guard may be alive during these calls.
impl Gl {
    pub fn begin_redirection(&self) -> HostTarget {
        self.journal.borrow_mut().is_redirected = true;
        HostTarget(SETTINGS.map(|setting| self.read(setting)))
    }

    /// Whether the host has turned clip space upside down with `glClipControl`.
    pub fn has_upper_left_origin(&self) -> bool {
        // SAFETY: this has a single value wherever there is clip control.
        self.capabilities.clip_control
            && unsafe { self.raw.get_parameter_i32(glow::CLIP_ORIGIN) } == glow::UPPER_LEFT as i32
    }

    /// Makes all of a square framebuffer the target.
    pub(in crate::gl) fn redirect(&self, framebuffer: Name, size: u32) {
        let whole_range = [0f32, 1.0].map(f32::to_bits);
        let values =
            [to_value([framebuffer]), to_value([0, 0, size, size]), to_value(whole_range), to_value([false])];
        self.write_target(values);
    }

    pub fn end_redirection(&self, target: HostTarget) {
        self.write_target(target.0);
        self.journal.borrow_mut().is_redirected = false;
        self.platform.forget_host_objects();
    }

    fn write_target(&self, values: [Value; SETTINGS.len()]) {
        for (setting, value) in SETTINGS.into_iter().zip(values) {
            self.write(setting, value);
        }
    }
}
