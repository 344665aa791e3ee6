//! Apple's driver can crash when any buffer is filled, mapped or unmapped while a buffer texture is bound on any unit.

use super::setting::Setting;
use crate::gl::context::Gl;

/// rigl uses the texture units below this one, and the host the others.
pub(crate) const FIRST_HOST_UNIT: u32 = 8;

fn buffer_texture_on(unit: u32) -> Setting {
    Setting::Texture { unit, target: glow::TEXTURE_BUFFER }
}

impl Gl {
    /// Unbinds the buffer textures that rigl has bound. On Apple's driver the host's go too, if they can be put back.
    pub(in crate::gl) fn unbind_buffer_textures(&self) {
        loop {
            let unit = self.journal.borrow_mut().buffer_texture_units.pop();
            let Some(unit) = unit else { break };
            self.set(buffer_texture_on(unit), [0]);
        }

        if self.capabilities.is_apple && self.keeps_host_state() && !self.journal.borrow().hides_host_textures
        {
            for unit in 0..self.capabilities.texture_units as u32 {
                self.set(buffer_texture_on(unit), [0]);
            }
            self.journal.borrow_mut().hides_host_textures = true;
        }
    }

    /// Puts back the buffer textures of the host's units, which its shaders may read.
    pub(super) fn show_host_buffer_textures(&self) {
        if !self.journal.borrow().hides_host_textures {
            return;
        }
        self.journal.borrow_mut().hides_host_textures = false;
        for unit in FIRST_HOST_UNIT..self.capabilities.texture_units as u32 {
            self.restore(buffer_texture_on(unit));
        }
    }
}
