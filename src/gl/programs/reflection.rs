//! Sets uniforms of the host's shaders by their declared types, so that a mismatch is no GL error.

use crate::Result;
use crate::error::ensure;
use crate::gl::{Gl, Program, Uniform};
use glow::HasContext;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum UniformType {
    Floats(usize),
    Ints(usize),
    Uints(usize),
    /// The side of a square matrix.
    Matrix(usize),
    /// The texture target.
    Sampler(u32),
    Other,
}

pub(crate) struct Declared {
    /// With its index, for an element of an array.
    pub name: String,
    pub location: Uniform,
    pub kind: UniformType,
    /// The elements from this one to the end of its array.
    length: usize,
    /// The bits of its value after linking.
    pub initial: [i32; 16],
}

fn classify(kind: u32) -> UniformType {
    use glow::*;
    let size = |kinds: [u32; 4]| kinds.iter().position(|&other| other == kind).map(|index| index + 1);
    #[rustfmt::skip]
    let target = match kind {
        SAMPLER_1D | SAMPLER_1D_SHADOW | INT_SAMPLER_1D | UNSIGNED_INT_SAMPLER_1D => Some(TEXTURE_1D),
        SAMPLER_1D_ARRAY | SAMPLER_1D_ARRAY_SHADOW | INT_SAMPLER_1D_ARRAY | UNSIGNED_INT_SAMPLER_1D_ARRAY => Some(TEXTURE_1D_ARRAY),
        SAMPLER_2D | SAMPLER_2D_SHADOW | INT_SAMPLER_2D | UNSIGNED_INT_SAMPLER_2D => Some(TEXTURE_2D),
        SAMPLER_2D_ARRAY | SAMPLER_2D_ARRAY_SHADOW | INT_SAMPLER_2D_ARRAY | UNSIGNED_INT_SAMPLER_2D_ARRAY => Some(TEXTURE_2D_ARRAY),
        SAMPLER_2D_MULTISAMPLE | INT_SAMPLER_2D_MULTISAMPLE | UNSIGNED_INT_SAMPLER_2D_MULTISAMPLE => Some(TEXTURE_2D_MULTISAMPLE),
        SAMPLER_2D_MULTISAMPLE_ARRAY | INT_SAMPLER_2D_MULTISAMPLE_ARRAY | UNSIGNED_INT_SAMPLER_2D_MULTISAMPLE_ARRAY => Some(TEXTURE_2D_MULTISAMPLE_ARRAY),
        SAMPLER_2D_RECT | SAMPLER_2D_RECT_SHADOW | INT_SAMPLER_2D_RECT | UNSIGNED_INT_SAMPLER_2D_RECT => Some(TEXTURE_RECTANGLE),
        SAMPLER_3D | INT_SAMPLER_3D | UNSIGNED_INT_SAMPLER_3D => Some(TEXTURE_3D),
        SAMPLER_BUFFER | INT_SAMPLER_BUFFER | UNSIGNED_INT_SAMPLER_BUFFER => Some(TEXTURE_BUFFER),
        SAMPLER_CUBE | SAMPLER_CUBE_SHADOW | INT_SAMPLER_CUBE | UNSIGNED_INT_SAMPLER_CUBE => Some(TEXTURE_CUBE_MAP),
        SAMPLER_CUBE_MAP_ARRAY | SAMPLER_CUBE_MAP_ARRAY_SHADOW | INT_SAMPLER_CUBE_MAP_ARRAY | UNSIGNED_INT_SAMPLER_CUBE_MAP_ARRAY => Some(TEXTURE_CUBE_MAP_ARRAY),
        _ => None,
    };
    (target.map(UniformType::Sampler))
        .or(size([FLOAT, FLOAT_VEC2, FLOAT_VEC3, FLOAT_VEC4]).map(UniformType::Floats))
        .or(size([INT, INT_VEC2, INT_VEC3, INT_VEC4])
            .or(size([BOOL, BOOL_VEC2, BOOL_VEC3, BOOL_VEC4]))
            .map(UniformType::Ints))
        .or(size([UNSIGNED_INT, UNSIGNED_INT_VEC2, UNSIGNED_INT_VEC3, UNSIGNED_INT_VEC4])
            .map(UniformType::Uints))
        .or(size([FLOAT, FLOAT_MAT2, FLOAT_MAT3, FLOAT_MAT4]).map(UniformType::Matrix))
        .unwrap_or(UniformType::Other)
}

impl Declared {
    fn expect(&self, found: usize, each: usize) -> Result<()> {
        let most = each * self.length;
        ensure!(
            found > 0 && found.is_multiple_of(each) && found <= most,
            "it takes up to {most} numbers in groups of {each}, and was given {found}"
        );
        Ok(())
    }
}

impl Gl {
    /// The uniforms outside blocks whose names `wanted` accepts, with arrays element by element.
    pub fn declared_uniforms(&self, program: Program, wanted: impl Fn(&str) -> bool) -> Vec<Declared> {
        // SAFETY: the indices are below the program's count.
        let active: Vec<_> = unsafe {
            (0..self.raw.get_active_uniforms(program.0))
                .filter_map(|index| self.raw.get_active_uniform(program.0, index))
                .collect()
        };
        let mut declared = Vec::new();
        for uniform in active
            .iter()
            .filter(|uniform| wanted(&uniform.name) && classify(uniform.utype) != UniformType::Other)
        {
            for index in 0..uniform.size as usize {
                let name = uniform
                    .name
                    .strip_suffix("[0]")
                    .map_or(uniform.name.clone(), |array| format!("{array}[{index}]"));
                let (location, kind, mut initial) =
                    (self.uniform(program, &name), classify(uniform.utype), [0; 16]);
                let Some(at) = &location.0 else { continue };
                // SAFETY: no type that `classify` knows has more than 16 numbers.
                unsafe {
                    match kind {
                        UniformType::Floats(_) | UniformType::Matrix(_) => {
                            self.raw.get_uniform_f32(program.0, at, bytemuck::cast_slice_mut(&mut initial))
                        }
                        _ => self.raw.get_uniform_i32(program.0, at, &mut initial),
                    }
                }
                declared.push(Declared {
                    name,
                    location,
                    kind,
                    length: uniform.size as usize - index,
                    initial,
                });
            }
        }
        declared
    }

    /// Gives a uniform the value that it had after linking.
    pub fn reset_declared(&self, uniform: &Declared) -> Result<()> {
        match uniform.kind {
            UniformType::Floats(size) => {
                self.set_declared_floats(uniform, bytemuck::cast_slice(&uniform.initial[..size]))
            }
            UniformType::Matrix(side) => {
                self.set_declared_floats(uniform, bytemuck::cast_slice(&uniform.initial[..side * side]))
            }
            UniformType::Ints(size) | UniformType::Uints(size) => {
                self.set_declared_ints(uniform, &uniform.initial[..size])
            }
            _ => self.set_declared_ints(uniform, &uniform.initial[..1]),
        }
    }

    pub fn set_declared_floats(&self, uniform: &Declared, values: &[f32]) -> Result<()> {
        let (gl, at) = (&self.raw, uniform.location.0.as_ref());
        match uniform.kind {
            UniformType::Floats(size) => uniform.expect(values.len(), size)?,
            UniformType::Matrix(side) => uniform.expect(values.len(), side * side)?,
            _ => {
                return Err(crate::Error::invalid(
                    "it is not a float, a vector of floats or a square matrix",
                ));
            }
        }
        // SAFETY: glow derives each count from the slice's length.
        unsafe {
            match uniform.kind {
                UniformType::Floats(1) => gl.uniform_1_f32_slice(at, values),
                UniformType::Floats(2) => gl.uniform_2_f32_slice(at, values),
                UniformType::Floats(3) => gl.uniform_3_f32_slice(at, values),
                UniformType::Floats(_) => gl.uniform_4_f32_slice(at, values),
                UniformType::Matrix(2) => gl.uniform_matrix_2_f32_slice(at, false, values),
                UniformType::Matrix(3) => gl.uniform_matrix_3_f32_slice(at, false, values),
                _ => gl.uniform_matrix_4_f32_slice(at, false, values),
            }
        }
        Ok(())
    }

    pub fn set_declared_ints(&self, uniform: &Declared, values: &[i32]) -> Result<()> {
        let (gl, at, unsigned) = (&self.raw, uniform.location.0.as_ref(), bytemuck::cast_slice(values));
        match uniform.kind {
            UniformType::Ints(size) | UniformType::Uints(size) => uniform.expect(values.len(), size)?,
            UniformType::Sampler(_) => uniform.expect(values.len(), 1)?,
            _ => {
                return Err(crate::Error::invalid(
                    "it is not an integer, a boolean, a vector of them or a sampler",
                ));
            }
        }
        // SAFETY: glow derives each count from the slice's length.
        unsafe {
            match uniform.kind {
                UniformType::Uints(1) => gl.uniform_1_u32_slice(at, unsigned),
                UniformType::Uints(2) => gl.uniform_2_u32_slice(at, unsigned),
                UniformType::Uints(3) => gl.uniform_3_u32_slice(at, unsigned),
                UniformType::Uints(_) => gl.uniform_4_u32_slice(at, unsigned),
                UniformType::Ints(2) => gl.uniform_2_i32_slice(at, values),
                UniformType::Ints(3) => gl.uniform_3_i32_slice(at, values),
                UniformType::Ints(4) => gl.uniform_4_i32_slice(at, values),
                _ => gl.uniform_1_i32_slice(at, values),
            }
        }
        Ok(())
    }

    /// Points a program's uniform block, if it has it, at a binding point.
    pub fn set_block_binding(&self, program: Program, name: &str, binding: u32) -> Result<()> {
        // SAFETY: glow makes the C string, and the name has no NUL.
        unsafe {
            let count = self.raw.get_parameter_i32(glow::MAX_UNIFORM_BUFFER_BINDINGS) as u32;
            ensure!(
                binding < count && !name.contains('\0'),
                "the driver has no binding point {binding}: it has {count}"
            );
            let block = self.raw.get_uniform_block_index(program.0, name);
            block.inspect(|&block| self.raw.uniform_block_binding(program.0, block, binding));
        }
        Ok(())
    }
}
