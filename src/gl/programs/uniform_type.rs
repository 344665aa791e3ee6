//! The types of uniform that a host can set.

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
    pub(super) fn component_count(self) -> usize {
        match self {
            Self::Floats(count) | Self::Ints(count) | Self::Uints(count) => count,
            Self::Matrix(side) => side * side,
            Self::Sampler(_) => 1,
        }
    }

    /// Whether the numbers are floats. All other types are set from integers.
    pub(super) fn holds_floats(self) -> bool {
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
