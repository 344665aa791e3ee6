//! Uniforms whose types rigl knows, and uniform blocks.

use super::link::Program;
use crate::error::{Result, ensure};
use crate::gl::context::Gl;
use glow::HasContext;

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

impl Gl {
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
