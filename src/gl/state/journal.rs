//! The record of what has been changed under a guard. Makes no GL calls.

use super::setting::{Setting, UNBOUND, Value};
use foldhash::HashMap;

/// What the journal knows of a setting's present value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tracked {
    /// The setting has not been used under this guard.
    Untouched,
    /// The setting has been used, but deleting an object may have changed it since.
    Unknown,
    Known(Value),
}

/// The value that a setting goes back to.
pub(super) struct Original {
    pub setting: Setting,
    pub value: Value,
}

#[derive(Default)]
pub(in crate::gl) struct Journal {
    /// Whether a setting is read before its first change.
    pub(super) keeps_host_state: bool,
    /// Whether it outlasts each guard.
    pub(super) is_held: bool,
    /// What to go back to, in the order of first use.
    originals: Vec<Original>,
    /// Every setting that has been used under the guard.
    current: HashMap<Setting, Tracked>,
    /// The units on which a buffer texture has been bound under the guard, and may still be.
    pub(super) buffer_texture_units: Vec<u32>,
    /// Whether the host's buffer textures are unbound for an upload.
    pub(super) hides_host_textures: bool,
    /// Whether a redirection holds the host's framebuffer, beyond the life of any guard.
    pub(super) is_redirected: bool,
    /// What the host had chosen for its program.
    pub(super) subroutines: Vec<Subroutines>,
}

impl Journal {
    pub(super) fn current(&self, setting: Setting) -> Tracked {
        self.current.get(&setting).copied().unwrap_or(Tracked::Untouched)
    }

    pub(super) fn set_current(&mut self, setting: Setting, value: Value) {
        self.current.insert(setting, Tracked::Known(value));
        if let Setting::Texture { unit, target: glow::TEXTURE_BUFFER } = setting
            && value != UNBOUND
            && !self.buffer_texture_units.contains(&unit)
        {
            self.buffer_texture_units.push(unit);
        }
    }

    pub(super) fn forget_bindings(&mut self) {
        for (setting, tracked) in &mut self.current {
            if setting.is_binding() {
                *tracked = Tracked::Unknown;
            }
        }
    }

    /// Marks every setting as untouched, since the host may change any before the next guard.
    pub(super) fn forget_all(&mut self) {
        self.current.clear();
        self.buffer_texture_units.clear();
        self.hides_host_textures = false;
        self.subroutines.clear();
    }

    pub(super) fn forget(&mut self, setting: Setting) {
        if self.current.remove(&setting).is_some() {
            self.originals.retain(|original| original.setting != setting);
        }
    }

    pub(super) fn original(&self, setting: Setting) -> Option<Value> {
        let original = self.originals.iter().find(|original| original.setting == setting)?;
        Some(original.value)
    }

    pub(super) fn push_original(&mut self, setting: Setting, value: Value) {
        self.originals.push(Original { setting, value });
    }

    pub(super) fn pop_original(&mut self) -> Option<Original> {
        self.originals.pop()
    }
}

/// The choices of one stage.
pub(super) struct Subroutines {
    pub stage: u32,
    /// A subroutine for each uniform location.
    pub indices: Vec<u32>,
}
