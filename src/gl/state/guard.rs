//! The state guard.
//!
//! All context state is changed through [`Gl::set`], which notes the host's value on first use and
//! skips redundant calls. What is restored therefore cannot fall behind what is changed.
//! `glUseProgram` resets the subroutines that the host has chosen, so they are saved with its program.

use super::journal::{Original, Subroutines, Tracked};
use super::setting::{Setting, UNBOUND, Value, to_value};
use crate::gl::gl::Gl;
use crate::gl::platform::Name;
use crate::gl::platform::functions::SubroutineFunctions;
use glow::HasContext;

/// rigl uses the texture units below this one, and the host the others.
pub(crate) const FIRST_HOST_UNIT: u32 = 8;

/// While this lives, state may be changed. Dropping it puts the host's state back.
pub(crate) struct Guard<'a> {
    gl: &'a Gl,
}

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        if self.gl.journal.borrow().is_held {
            self.gl.restore_framebuffers();
        } else {
            self.gl.restore_all();
        }
    }
}

impl Gl {
    /// Without `keeps_host_state` nothing is read, and only rigl's own objects are unbound at the end.
    pub fn guard(&self, keeps_host_state: bool) -> Guard<'_> {
        self.journal.borrow_mut().keeps_host_state = keeps_host_state;
        Guard { gl: self }
    }

    /// Until [`release_state`](Self::release_state), all guards count as one, so the host's state is read and put back once.
    /// The host must make no GL call meanwhile.
    pub fn hold_state(&self) {
        self.journal.borrow_mut().is_held = true;
    }

    pub fn release_state(&self) {
        if std::mem::take(&mut self.journal.borrow_mut().is_held) {
            self.restore_all();
        }
    }

    /// Between guards, the target belongs to the host or to a redirection.
    fn restore_framebuffers(&self) {
        for setting in [Setting::DrawFramebuffer, Setting::ReadFramebuffer] {
            self.restore(setting);
            self.journal.borrow_mut().forget(setting);
        }
    }

    /// Puts the host's texture back on a unit of its own, which an earlier draw may have borrowed.
    pub fn give_back_unit(&self, unit: u32, target: u32) {
        self.restore(Setting::Texture { unit, target });
        self.restore(Setting::Sampler { unit });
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

    /// The choices of the stages that have any. `program` is the one in use, or 0.
    fn read_subroutines(&self, program: u32) -> Vec<Subroutines> {
        let Some(functions) = &self.functions.subroutines else { return Vec::new() };
        let mut pipeline = 0;
        if program == 0 && self.functions.get_pipeline_integer.is_some() {
            // SAFETY: this parameter has a single value.
            pipeline = unsafe { self.raw.get_parameter_i32(glow::PROGRAM_PIPELINE_BINDING) } as u32;
        }

        let stages = STAGES.iter().filter(|(_, version)| self.capabilities.version >= *version);
        let read = |&(stage, _): &(u32, _)| {
            let program = if pipeline == 0 { program } else { self.program_of_stage(pipeline, stage) };
            read_stage(functions, program, stage)
        };
        stages.filter_map(read).collect()
    }

    /// The program whose choices these are must be in use again.
    fn write_subroutines(&self, saved: &[Subroutines]) {
        let Some(functions) = &self.functions.subroutines else { return };
        for Subroutines { stage, indices } in saved {
            // SAFETY: the count is the slice's own.
            unsafe { (functions.set_choices)(*stage, indices.len() as i32, indices.as_ptr()) };
        }
    }

    fn program_of_stage(&self, pipeline: u32, stage: u32) -> u32 {
        let mut program = 0;
        if let Some(get_integer) = self.functions.get_pipeline_integer {
            // SAFETY: a stage has one program.
            unsafe { get_integer(pipeline, stage, &mut program) };
        }
        program as u32
    }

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

/// Each shader stage, with the version of GL that has it.
const STAGES: [(u32, (u32, u32)); 6] = [
    (glow::VERTEX_SHADER, (3, 3)),
    (glow::GEOMETRY_SHADER, (3, 3)),
    (glow::FRAGMENT_SHADER, (3, 3)),
    (glow::TESS_CONTROL_SHADER, (4, 0)),
    (glow::TESS_EVALUATION_SHADER, (4, 0)),
    (glow::COMPUTE_SHADER, (4, 3)),
];

fn read_stage(functions: &SubroutineFunctions, program: u32, stage: u32) -> Option<Subroutines> {
    let count = |parameter: u32| {
        let mut count = 0;
        // SAFETY: both parameters below have a single value.
        unsafe { (functions.get_stage_integer)(program, stage, parameter, &mut count) };
        count
    };
    // Mesa takes it for an error to ask for the locations of a stage that the program lacks.
    if program == 0 || count(glow::ACTIVE_SUBROUTINE_UNIFORMS) == 0 {
        return None;
    }

    let choice_at = |location: i32| {
        let mut index = 0;
        // SAFETY: a location has one subroutine.
        unsafe { (functions.get_choice)(stage, location, &mut index) };
        index
    };
    Some(Subroutines {
        stage,
        indices: (0..count(glow::ACTIVE_SUBROUTINE_UNIFORM_LOCATIONS)).map(choice_at).collect(),
    })
}

fn buffer_texture_on(unit: u32) -> Setting {
    Setting::Texture { unit, target: glow::TEXTURE_BUFFER }
}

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
        if !self.journal.borrow().is_held {
            self.platform.forget_host_objects();
        }
    }

    fn write_target(&self, values: [Value; SETTINGS.len()]) {
        for (setting, value) in SETTINGS.into_iter().zip(values) {
            self.write(setting, value);
        }
    }
}
