//! Compiling and linking programs.

use crate::error::{Error, ErrorKind, Result};
use crate::gl::checks::created;
use crate::gl::context::Gl;
use crate::gl::platform::Object;
use crate::gl::state::setting::Setting;
use glow::HasContext;
use std::ffi::{CStr, c_char};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Program {
    pub(super) raw: glow::Program,
}

/// The source of one shader of a program.
pub(crate) struct Stage<'a> {
    /// `GL_VERTEX_SHADER` or the like.
    pub kind: u32,
    pub text: &'a str,
    /// Turns the driver's compile log into an error message.
    pub explain: &'a dyn Fn(&str) -> String,
}

impl Gl {
    /// Links `stages`, with the `captured` outputs interleaved for transform feedback.
    pub fn program(&self, stages: &[Stage], captured: &[&CStr]) -> Result<Program> {
        // SAFETY: takes no pointer.
        let raw = created(unsafe { self.raw.create_program() })?;
        let program = Program { raw };

        if let Err(error) = self.compile_and_link(program, stages, captured) {
            self.delete_program(program);
            return Err(error);
        }
        Ok(program)
    }

    pub fn use_program(&self, program: Program) {
        self.set(Setting::Program, [program.raw.name()]);
    }

    pub fn delete_program(&self, program: Program) {
        // SAFETY: takes no pointer.
        unsafe { self.raw.delete_program(program.raw) };
        self.forget_bindings();
    }

    fn compile_and_link(&self, program: Program, stages: &[Stage], captured: &[&CStr]) -> Result<()> {
        for stage in stages {
            self.compile_and_attach(program, stage)?;
        }

        let names: Vec<*const c_char> = captured.iter().map(|name| name.as_ptr()).collect();
        // SAFETY: `names` holds C strings, and outlives the link.
        unsafe {
            let mode = glow::INTERLEAVED_ATTRIBS;
            match self.functions.transform_feedback_varyings {
                _ if captured.is_empty() => {}
                Some(set_varyings) => {
                    set_varyings(program.raw.name() as u32, names.len() as i32, names.as_ptr(), mode);
                }
                None => {
                    let names: Vec<&str> = captured.iter().filter_map(|name| name.to_str().ok()).collect();
                    self.raw.transform_feedback_varyings(program.raw, &names, mode);
                }
            }
            self.raw.link_program(program.raw);

            if !self.raw.get_program_link_status(program.raw) {
                let log = self.raw.get_program_info_log(program.raw);
                return Err(Error::new(
                    ErrorKind::Shader,
                    format_args!("linking failed: {}", log.trim_end()),
                ));
            }
        }
        Ok(())
    }

    fn compile_and_attach(&self, program: Program, stage: &Stage) -> Result<()> {
        let gl = &self.raw;
        // SAFETY: glow passes the text's own length.
        unsafe {
            let shader = created(gl.create_shader(stage.kind))?;
            gl.shader_source(shader, stage.text);
            gl.compile_shader(shader);
            gl.attach_shader(program.raw, shader);

            let result = if gl.get_shader_compile_status(shader) {
                Ok(())
            } else {
                let log = gl.get_shader_info_log(shader);
                Err(Error::new(ErrorKind::Shader, (stage.explain)(&log)))
            };

            // The shader lives on while it is attached, and goes with the program.
            gl.delete_shader(shader);
            result
        }
    }
}
