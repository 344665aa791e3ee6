//! Compiling and linking programs, and setting the uniforms whose types rigl knows.

use super::gl::{Gl, created};
use super::platform::Object;
use super::state::setting::Setting;
use crate::error::{Error, ErrorKind, Result, ensure};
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

    pub fn uniform(&self, program: Program, name: &str) -> Uniform {
        // glow panics on a NUL, which no GLSL name has.
        if name.contains('\0') {
            return Uniform { location: None };
        }

        // SAFETY: glow makes the C string.
        let location = unsafe { self.raw.get_uniform_location(program.raw, name) };
        Uniform { location }
    }

    /// Sets a `vec4` array of the program in use.
    pub fn set_vectors(&self, uniform: &Uniform, floats: &[f32]) {
        // SAFETY: glow passes the slice's own length.
        unsafe { self.raw.uniform_4_f32_slice(uniform.raw(), floats) };
    }

    /// Sets an `ivec4` array of the program in use.
    pub fn set_int_vectors(&self, uniform: &Uniform, integers: &[i32]) {
        // SAFETY: glow passes the slice's own length.
        unsafe { self.raw.uniform_4_i32_slice(uniform.raw(), integers) };
    }

    /// Sets an `int` or a sampler of the program in use.
    pub fn set_int(&self, uniform: &Uniform, integer: i32) {
        // SAFETY: takes no pointer.
        unsafe { self.raw.uniform_1_i32(uniform.raw(), integer) };
    }

    /// Points a program's uniform block, if it has it, at a binding point.
    pub fn set_block_binding(&self, program: Program, name: &str, binding: u32) -> Result<()> {
        // SAFETY: this name has a single value.
        let count = unsafe { self.raw.get_parameter_i32(glow::MAX_UNIFORM_BUFFER_BINDINGS) } as u32;
        ensure!(
            binding < count && !name.contains('\0'),
            "the driver has no binding point {binding}: it has {count}"
        );

        // SAFETY: glow makes the C string, and the name has no NUL.
        let block = unsafe { self.raw.get_uniform_block_index(program.raw, name) };
        if let Some(block) = block {
            // SAFETY: takes no pointer.
            unsafe { self.raw.uniform_block_binding(program.raw, block, binding) };
        }
        Ok(())
    }
}

/// Where a program keeps a uniform. Setting one that the program does not use has no effect.
#[derive(Clone, Debug)]
pub(crate) struct Uniform {
    location: Option<glow::UniformLocation>,
}

impl Uniform {
    pub fn is_used(&self) -> bool {
        self.location.is_some()
    }

    pub(super) fn raw(&self) -> Option<&glow::UniformLocation> {
        self.location.as_ref()
    }
}
