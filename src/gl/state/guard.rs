//! The state guard.
//!
//! All context state is changed through [`Gl::set`], which notes the host's value on first use and
//! skips redundant calls. What is restored therefore cannot fall behind what is changed.

use super::journal::{Original, Tracked};
use super::setting::{Setting, UNBOUND, Value, to_value};
use crate::gl::context::Gl;

/// While this lives, state may be changed. Dropping it puts the host's state back.
pub(crate) struct Guard<'a> {
    gl: &'a Gl,
}

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        self.gl.restore_all();
    }
}

impl Gl {
    /// Without `keeps_host_state` nothing is read, and only rigl's own objects are unbound at the end.
    pub fn guard(&self, keeps_host_state: bool) -> Guard<'_> {
        self.journal.borrow_mut().keeps_host_state = keeps_host_state;
        Guard { gl: self }
    }

    /// Whether the guard reads what it changes. If it does not, nothing else should ask the driver anything.
    pub(in crate::gl) fn keeps_host_state(&self) -> bool {
        self.journal.borrow().keeps_host_state
    }

    /// Changes a setting, if the context has it, until the guard is dropped. [`Setting`] says which numbers each takes.
    pub(in crate::gl) fn set<const N: usize>(&self, setting: Setting, numbers: [impl Into<i64>; N]) {
        self.set_value(setting, to_value(numbers));
    }

    pub(in crate::gl) fn set_enabled(&self, capability: u32, enabled: bool) {
        self.set(Setting::Enabled { capability }, [enabled]);
    }

    pub(in crate::gl) fn disable(&self, capability: u32) {
        self.set_enabled(capability, false);
    }

    /// Gives a setting back its value from before the guard.
    pub(in crate::gl) fn restore(&self, setting: Setting) {
        let original = self.journal.borrow().original(setting);
        if let Some(original) = original {
            self.set_value(setting, original);
        }
    }

    /// Must follow each deletion: deleting an object unbinds it, and its name may be given out again.
    pub(in crate::gl) fn forget_bindings(&self) {
        self.journal.borrow_mut().forget_bindings();
    }

    fn set_value(&self, setting: Setting, wanted: Value) {
        let tracked = self.journal.borrow().current(setting);
        if tracked == Tracked::Known(wanted) || !self.capabilities.profile.has(setting) {
            return;
        }

        self.set_prerequisite(setting, wanted);

        let actual = match tracked {
            Tracked::Untouched => self.save_original(setting),
            Tracked::Unknown => None,
            Tracked::Known(value) => Some(value),
        };
        self.journal.borrow_mut().set_current(setting, wanted);

        if actual != Some(wanted) {
            self.write(setting, wanted);
        }
    }

    /// Sets the state that a change of `setting` goes through. That state is thereby saved before the
    /// setting, and so restored after it.
    fn set_prerequisite(&self, setting: Setting, wanted: Value) {
        match setting {
            Setting::Texture { unit, .. } | Setting::Sampler { unit } => {
                self.set(Setting::ActiveUnit, [unit]);
            }
            // Binding a range also binds its buffer to the plain target.
            Setting::BufferRange { target, .. } => {
                let [buffer, ..] = wanted;
                self.set(Setting::Buffer { target }, [buffer]);
            }
            _ => {}
        }
    }

    /// Notes what a setting goes back to. Returns the setting's present value, if that was read.
    fn save_original(&self, setting: Setting) -> Option<Value> {
        let mut journal = self.journal.borrow_mut();

        // Only the host knows its framebuffer, so that is put back even when nothing else is.
        if journal.keeps_host_state || matches!(setting, Setting::DrawFramebuffer | Setting::ReadFramebuffer)
        {
            let actual = self.read(setting);
            journal.push_original(setting, actual);
            if setting == Setting::Program {
                journal.subroutines = self.read_subroutines(actual[0] as u32);
            }
            return Some(actual);
        }

        if setting.is_binding() {
            journal.push_original(setting, UNBOUND);
        }
        None
    }

    /// Undoes the changes, from the last to the first.
    fn restore_all(&self) {
        loop {
            let original = self.journal.borrow_mut().pop_original();
            let Some(Original { setting, value }) = original else { break };

            // A program that the host deleted while it was in use went away when rigl replaced it.
            if setting == Setting::Program && self.is_deleted_program(value) {
                self.set_value(setting, UNBOUND);
                continue;
            }
            self.set_value(setting, value);
            if setting == Setting::Program {
                self.write_subroutines(&self.journal.borrow().subroutines);
            }
        }
        self.journal.borrow_mut().forget_all();
        if !self.journal.borrow().is_redirected {
            self.platform.forget_host_objects();
        }
    }

    fn is_deleted_program(&self, binding: Value) -> bool {
        let [name, ..] = binding;
        name != 0 && !self.platform.is_program(&self.raw, name)
    }
}
