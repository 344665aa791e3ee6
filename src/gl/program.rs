//! Compiling and linking programs, and setting the uniforms whose types rigl knows.

use super::gl::{Gl, created};
use super::platform::Object;
use super::state::setting::Setting;
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::shader::ExpandedShader;
use glow::HasContext;
use std::ffi::{CStr, c_char};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Program {
    pub(super) raw: glow::Program,
}

/// A program that the driver may still be compiling.
pub(crate) struct Linking {
    program: Program,
    stages: Vec<(glow::Shader, ExpandedShader)>,
}

impl Gl {
    /// Starts to link stages, each with `GL_VERTEX_SHADER` or the like, and with the `captured` outputs interleaved for transform
    /// feedback. It asks for no status, which would wait.
    pub fn begin_program(&self, stages: Vec<(u32, ExpandedShader)>, captured: &[&CStr]) -> Result<Linking> {
        // SAFETY: takes no pointer.
        let raw = created(unsafe { self.raw.create_program() })?;
        let mut linking = Linking { program: Program { raw }, stages: Vec::new() };
        for (kind, source) in stages {
            // SAFETY: glow passes the text's own length.
            unsafe {
                let shader = created(self.raw.create_shader(kind))?;
                self.raw.shader_source(shader, source.text());
                self.raw.compile_shader(shader);
                self.raw.attach_shader(raw, shader);
                linking.stages.push((shader, source));
            }
        }
        self.link(linking.program, captured);
        Ok(linking)
    }

    /// Whether finishing would not wait. A driver that cannot tell is taken to be ready.
    pub fn is_linked(&self, linking: &Linking) -> bool {
        // SAFETY: the driver has the extension.
        !self.capabilities.parallel_compile
            || unsafe { self.raw.get_program_completion_status(linking.program.raw) }
    }

    pub fn finish_program(&self, linking: Linking) -> Result<Program> {
        let (gl, program) = (&self.raw, linking.program);
        // SAFETY: these take no pointer.
        unsafe {
            if gl.get_program_link_status(program.raw) {
                // A shader lives on while it is attached, and goes with the program.
                for (shader, _) in linking.stages {
                    gl.delete_shader(shader);
                }
                return Ok(program);
            }
            let cause = match linking.stages.iter().find(|(shader, _)| !gl.get_shader_compile_status(*shader))
            {
                Some((shader, source)) => source.map_log(&gl.get_shader_info_log(*shader)),
                None => format!("linking failed: {}", gl.get_program_info_log(program.raw).trim_end()),
            };
            self.abandon_program(linking);
            Err(Error::new(ErrorKind::Shader, cause))
        }
    }

    pub fn abandon_program(&self, linking: Linking) {
        for (shader, _) in linking.stages {
            // SAFETY: takes no pointer.
            unsafe { self.raw.delete_shader(shader) };
        }
        self.delete_program(linking.program);
    }

    pub fn use_program(&self, program: Program) {
        self.set(Setting::Program, [program.raw.name()]);
    }

    pub fn delete_program(&self, program: Program) {
        // SAFETY: takes no pointer.
        unsafe { self.raw.delete_program(program.raw) };
        self.forget_bindings();
    }

    fn link(&self, program: Program, captured: &[&CStr]) {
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
