//! Compiling, linking and uniforms.

use crate::gl::state::setting::{Setting, value};
use crate::gl::{Gl, created};
use crate::{Error, ErrorKind, Result};
use glow::HasContext;
use std::ffi::CStr;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Program(pub(in crate::gl) glow::Program);

/// A uniform's location; `None` if the program does not use it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Uniform(pub(in crate::gl) Option<glow::UniformLocation>);

impl Uniform {
    pub fn is_used(self) -> bool {
        self.0.is_some()
    }
}

pub(crate) struct Stage<'a> {
    pub kind: u32,
    pub text: &'a str,
    /// Rewrites a compile log.
    pub explain: &'a dyn Fn(&str) -> String,
}

impl Gl {
    /// Links `stages`, with the `captured` outputs interleaved for transform feedback.
    pub fn program(&self, stages: &[Stage], captured: &[&CStr]) -> Result<Program> {
        // SAFETY: takes no pointer.
        let program = Program(created(unsafe { self.raw.create_program() })?);
        self.link(program.0, stages, captured).inspect_err(|_| self.delete_program(program))?;
        Ok(program)
    }

    fn link(&self, program: glow::Program, stages: &[Stage], captured: &[&CStr]) -> Result<()> {
        let gl = &self.raw;
        let names: Vec<_> = captured.iter().map(|name| name.as_ptr()).collect();
        // SAFETY: `names` holds C strings, and outlives the link.
        unsafe {
            for stage in stages {
                let shader = created(gl.create_shader(stage.kind))?;
                gl.shader_source(shader, stage.text);
                gl.compile_shader(shader);
                gl.attach_shader(program, shader);
                let failure = (!gl.get_shader_compile_status(shader)).then(|| gl.get_shader_info_log(shader));
                // It lives on while attached, and goes with the program.
                gl.delete_shader(shader);
                if let Some(log) = failure {
                    return Err(Error::new(ErrorKind::Shader, (stage.explain)(&log)));
                }
            }
            if !names.is_empty() {
                let (name, count) = (program.0.get(), names.len() as i32);
                (self.missing.transform_feedback_varyings)(
                    name,
                    count,
                    names.as_ptr(),
                    glow::INTERLEAVED_ATTRIBS,
                );
            }
            gl.link_program(program);
            if gl.get_program_link_status(program) {
                return Ok(());
            }
            Err(Error::new(
                ErrorKind::Shader,
                format_args!("linking failed: {}", gl.get_program_info_log(program).trim_end()),
            ))
        }
    }

    pub fn use_program(&self, program: Program) {
        self.set(Setting::Program, value([program.0.0.get()]));
    }

    pub fn delete_program(&self, program: Program) {
        // SAFETY: takes no pointer.
        unsafe { self.raw.delete_program(program.0) };
        self.forget_bindings();
    }

    pub fn uniform(&self, program: Program, name: &str) -> Uniform {
        // SAFETY: glow makes the C string; it panics on a NUL, which no GLSL name has.
        Uniform(
            (!name.contains('\0'))
                .then(|| unsafe { self.raw.get_uniform_location(program.0, name) })
                .flatten(),
        )
    }

    /// Sets a `vec4` array of the program in use.
    pub fn set_vectors(&self, uniform: Uniform, floats: &[f32]) {
        // SAFETY: glow passes the slice's own length.
        unsafe { self.raw.uniform_4_f32_slice(uniform.0.as_ref(), floats) };
    }

    /// Sets an `ivec4` array of the program in use.
    pub fn set_int_vectors(&self, uniform: Uniform, integers: &[i32]) {
        // SAFETY: glow passes the slice's own length.
        unsafe { self.raw.uniform_4_i32_slice(uniform.0.as_ref(), integers) };
    }

    /// Sets an `int` or a sampler of the program in use.
    pub fn set_int(&self, uniform: Uniform, integer: i32) {
        // SAFETY: takes no pointer.
        unsafe { self.raw.uniform_1_i32(uniform.0.as_ref(), integer) };
    }
}
