//! Sets uniforms of the host's shaders by their declared types, so that a mismatch is no GL error.

use super::gl::Gl;
use super::program::{Program, Uniform};
use crate::error::{Result, ensure};
use glow::HasContext;

/// The numbers in the largest [`UniformType`], a `mat4`.
const MAX_COMPONENTS: usize = 16;

/// A uniform that a program declares, or one element of an array of them.
pub(crate) struct Declared {
    /// The name in GLSL, with its index for an element of an array.
    pub name: String,
    pub location: Uniform,
    pub kind: UniformType,
    /// The elements from this one to the end of its array.
    elements_left: usize,
    /// The bits of its value after linking.
    pub initial: [i32; MAX_COMPONENTS],
}

impl Declared {
    /// Checks that `given` numbers make whole elements, and no more than the array has left.
    fn check_count(&self, given: usize) -> Result<()> {
        let per_element = self.kind.component_count();
        let most = per_element * self.elements_left;
        ensure!(
            given > 0 && given.is_multiple_of(per_element) && given <= most,
            "it takes up to {most} numbers in groups of {per_element}, and was given {given}"
        );
        Ok(())
    }
}

impl Gl {
    /// The uniforms outside blocks whose names `wanted` accepts, with arrays element by element.
    pub fn declared_uniforms(&self, program: Program, wanted: impl Fn(&str) -> bool) -> Vec<Declared> {
        let mut declared = Vec::new();
        for uniform in self.active_uniforms(program) {
            if !wanted(&uniform.name) {
                continue;
            }
            let Some(kind) = UniformType::from_gl(uniform.utype) else { continue };

            let length = uniform.size as usize;
            for index in 0..length {
                let name = element_name(&uniform.name, index);
                let location = self.uniform(program, &name);
                // The members of a block have no location.
                let Some(raw_location) = location.raw() else { continue };

                let initial = self.read_uniform(program, raw_location, kind);
                declared.push(Declared { name, location, kind, elements_left: length - index, initial });
            }
        }
        declared
    }

    /// Gives a uniform the value that it had after linking.
    pub fn reset_declared(&self, uniform: &Declared) -> Result<()> {
        let bits = &uniform.initial[..uniform.kind.component_count()];
        if uniform.kind.holds_floats() {
            self.set_declared_floats(uniform, bytemuck::cast_slice(bits))
        } else {
            self.set_declared_ints(uniform, bits)
        }
    }

    pub fn set_declared_floats(&self, uniform: &Declared, values: &[f32]) -> Result<()> {
        ensure!(uniform.kind.holds_floats(), "it is not a float, a vector of floats or a square matrix");
        uniform.check_count(values.len())?;

        let gl = &self.raw;
        let location = uniform.location.raw();
        let transpose = false;
        // SAFETY: glow derives each count from the slice's length.
        unsafe {
            match uniform.kind {
                UniformType::Floats(1) => gl.uniform_1_f32_slice(location, values),
                UniformType::Floats(2) => gl.uniform_2_f32_slice(location, values),
                UniformType::Floats(3) => gl.uniform_3_f32_slice(location, values),
                UniformType::Floats(_) => gl.uniform_4_f32_slice(location, values),
                UniformType::Matrix(2) => gl.uniform_matrix_2_f32_slice(location, transpose, values),
                UniformType::Matrix(3) => gl.uniform_matrix_3_f32_slice(location, transpose, values),
                _ => gl.uniform_matrix_4_f32_slice(location, transpose, values),
            }
        }
        Ok(())
    }

    pub fn set_declared_ints(&self, uniform: &Declared, values: &[i32]) -> Result<()> {
        ensure!(
            !uniform.kind.holds_floats(),
            "it is not an integer, a boolean, a vector of them or a sampler"
        );
        uniform.check_count(values.len())?;

        let gl = &self.raw;
        let location = uniform.location.raw();
        let unsigned: &[u32] = bytemuck::cast_slice(values);
        // SAFETY: glow derives each count from the slice's length.
        unsafe {
            match uniform.kind {
                UniformType::Uints(1) => gl.uniform_1_u32_slice(location, unsigned),
                UniformType::Uints(2) => gl.uniform_2_u32_slice(location, unsigned),
                UniformType::Uints(3) => gl.uniform_3_u32_slice(location, unsigned),
                UniformType::Uints(_) => gl.uniform_4_u32_slice(location, unsigned),
                UniformType::Ints(2) => gl.uniform_2_i32_slice(location, values),
                UniformType::Ints(3) => gl.uniform_3_i32_slice(location, values),
                UniformType::Ints(4) => gl.uniform_4_i32_slice(location, values),
                _ => gl.uniform_1_i32_slice(location, values),
            }
        }
        Ok(())
    }

    fn active_uniforms(&self, program: Program) -> Vec<glow::ActiveUniform> {
        // SAFETY: the indices are below the program's count.
        unsafe {
            let count = self.raw.get_active_uniforms(program.raw);
            (0..count).filter_map(|index| self.raw.get_active_uniform(program.raw, index)).collect()
        }
    }

    /// The bits of a uniform's value, padded with zeros.
    fn read_uniform(
        &self,
        program: Program,
        location: &glow::UniformLocation,
        kind: UniformType,
    ) -> [i32; MAX_COMPONENTS] {
        let mut bits = [0; MAX_COMPONENTS];
        let numbers = &mut bits[..kind.component_count()];
        // SAFETY: the slice has as many numbers as the uniform.
        unsafe {
            if kind.holds_floats() {
                self.raw.get_uniform_f32(program.raw, location, bytemuck::cast_slice_mut(numbers));
            } else {
                self.raw.get_uniform_i32(program.raw, location, numbers);
            }
        }
        bits
    }
}

/// GL reports an array under the name of its first element.
fn element_name(reported: &str, index: usize) -> String {
    match reported.strip_suffix("[0]") {
        Some(array) => format!("{array}[{index}]"),
        None => reported.to_owned(),
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum UniformType {
    /// A `float` or a vector, with the number of its components.
    Floats(usize),
    /// An `int`, a `bool` or a vector of either, with the number of its components.
    Ints(usize),
    /// A `uint` or a vector, with the number of its components.
    Uints(usize),
    /// A square matrix, with the length of its side.
    Matrix(usize),
    /// A sampler, with its texture target.
    Sampler(u32),
}

impl UniformType {
    /// From the type that `glGetActiveUniform` reports. `None` for a type that rigl cannot set.
    pub(super) fn from_gl(gl_type: u32) -> Option<Self> {
        let kind = match gl_type {
            glow::FLOAT => Self::Floats(1),
            glow::FLOAT_VEC2 => Self::Floats(2),
            glow::FLOAT_VEC3 => Self::Floats(3),
            glow::FLOAT_VEC4 => Self::Floats(4),
            glow::INT | glow::BOOL => Self::Ints(1),
            glow::INT_VEC2 | glow::BOOL_VEC2 => Self::Ints(2),
            glow::INT_VEC3 | glow::BOOL_VEC3 => Self::Ints(3),
            glow::INT_VEC4 | glow::BOOL_VEC4 => Self::Ints(4),
            glow::UNSIGNED_INT => Self::Uints(1),
            glow::UNSIGNED_INT_VEC2 => Self::Uints(2),
            glow::UNSIGNED_INT_VEC3 => Self::Uints(3),
            glow::UNSIGNED_INT_VEC4 => Self::Uints(4),
            glow::FLOAT_MAT2 => Self::Matrix(2),
            glow::FLOAT_MAT3 => Self::Matrix(3),
            glow::FLOAT_MAT4 => Self::Matrix(4),
            other => Self::Sampler(sampler_target(other)?),
        };
        Some(kind)
    }

    /// How many numbers make one value of this type.
    fn component_count(self) -> usize {
        match self {
            Self::Floats(count) | Self::Ints(count) | Self::Uints(count) => count,
            Self::Matrix(side) => side * side,
            Self::Sampler(_) => 1,
        }
    }

    /// Whether the numbers are floats. All other types are set from integers.
    fn holds_floats(self) -> bool {
        matches!(self, Self::Floats(_) | Self::Matrix(_))
    }
}

/// The texture target that a type of sampler reads.
fn sampler_target(gl_type: u32) -> Option<u32> {
    use glow::*;

    let target = match gl_type {
        SAMPLER_1D | SAMPLER_1D_SHADOW | INT_SAMPLER_1D | UNSIGNED_INT_SAMPLER_1D => TEXTURE_1D,
        SAMPLER_1D_ARRAY | SAMPLER_1D_ARRAY_SHADOW | INT_SAMPLER_1D_ARRAY | UNSIGNED_INT_SAMPLER_1D_ARRAY => {
            TEXTURE_1D_ARRAY
        }
        SAMPLER_2D | SAMPLER_2D_SHADOW | INT_SAMPLER_2D | UNSIGNED_INT_SAMPLER_2D => TEXTURE_2D,
        SAMPLER_2D_ARRAY | SAMPLER_2D_ARRAY_SHADOW | INT_SAMPLER_2D_ARRAY | UNSIGNED_INT_SAMPLER_2D_ARRAY => {
            TEXTURE_2D_ARRAY
        }
        SAMPLER_2D_MULTISAMPLE | INT_SAMPLER_2D_MULTISAMPLE | UNSIGNED_INT_SAMPLER_2D_MULTISAMPLE => {
            TEXTURE_2D_MULTISAMPLE
        }
        SAMPLER_2D_MULTISAMPLE_ARRAY
        | INT_SAMPLER_2D_MULTISAMPLE_ARRAY
        | UNSIGNED_INT_SAMPLER_2D_MULTISAMPLE_ARRAY => TEXTURE_2D_MULTISAMPLE_ARRAY,
        SAMPLER_2D_RECT | SAMPLER_2D_RECT_SHADOW | INT_SAMPLER_2D_RECT | UNSIGNED_INT_SAMPLER_2D_RECT => {
            TEXTURE_RECTANGLE
        }
        SAMPLER_3D | INT_SAMPLER_3D | UNSIGNED_INT_SAMPLER_3D => TEXTURE_3D,
        SAMPLER_BUFFER | INT_SAMPLER_BUFFER | UNSIGNED_INT_SAMPLER_BUFFER => TEXTURE_BUFFER,
        SAMPLER_CUBE | SAMPLER_CUBE_SHADOW | INT_SAMPLER_CUBE | UNSIGNED_INT_SAMPLER_CUBE => TEXTURE_CUBE_MAP,
        SAMPLER_CUBE_MAP_ARRAY
        | SAMPLER_CUBE_MAP_ARRAY_SHADOW
        | INT_SAMPLER_CUBE_MAP_ARRAY
        | UNSIGNED_INT_SAMPLER_CUBE_MAP_ARRAY => TEXTURE_CUBE_MAP_ARRAY,
        _ => return None,
    };
    Some(target)
}
