//! Each piece of context state that rigl may change, with how to read it and how to write it.

use crate::gl::Gl;
use glow::HasContext;
use std::num::NonZeroU32;

/// A setting's numbers; those that it does not use are 0. Floats are kept as their bits.
pub(in crate::gl) type Value = [i64; 6];

pub(in crate::gl) fn value<const N: usize>(numbers: [impl Into<i64>; N]) -> Value {
    let mut value = Value::default();
    value.iter_mut().zip(numbers).for_each(|(slot, number)| *slot = number.into());
    value
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::gl) enum Setting {
    Enabled(u32),
    PixelStore(u32),
    ActiveUnit,
    Program,
    VertexArray,
    DrawFramebuffer,
    Buffer(u32),
    /// A target and an index; the value is a buffer, an offset and a size.
    BufferRange(u32, u32),
    /// A unit and a target.
    Texture(u32, u32),
    Sampler(u32),
    /// These three are per draw buffer.
    BlendEnabled(u32),
    BlendFunction(u32),
    ColorMask(u32),
    DepthMask,
    DepthFunction,
    FrontFace,
    CullFace,
    PolygonMode,
    PolygonOffset,
    LineWidth,
    PointSize,
    RestartIndex,
}

impl Setting {
    /// Whether the value is the name of an object.
    pub fn is_binding(self) -> bool {
        use Setting::*;
        matches!(self, Program | VertexArray | Buffer(_) | BufferRange(..) | Texture(..) | Sampler(_))
    }
}

const BLEND_FUNCTION: [u32; 6] = [
    glow::BLEND_SRC_RGB,
    glow::BLEND_DST_RGB,
    glow::BLEND_SRC_ALPHA,
    glow::BLEND_DST_ALPHA,
    glow::BLEND_EQUATION_RGB,
    glow::BLEND_EQUATION_ALPHA,
];

/// The name under which a target's binding is queried.
fn binding(target: u32) -> u32 {
    match target {
        glow::ARRAY_BUFFER => glow::ARRAY_BUFFER_BINDING,
        glow::PIXEL_UNPACK_BUFFER => glow::PIXEL_UNPACK_BUFFER_BINDING,
        glow::TRANSFORM_FEEDBACK_BUFFER => glow::TRANSFORM_FEEDBACK_BUFFER_BINDING,
        glow::SHADER_STORAGE_BUFFER => glow::SHADER_STORAGE_BUFFER_BINDING,
        glow::TEXTURE_2D => glow::TEXTURE_BINDING_2D,
        glow::QUERY_BUFFER => glow::QUERY_BUFFER_BINDING,
        glow::TEXTURE_1D => glow::TEXTURE_BINDING_1D,
        glow::TEXTURE_1D_ARRAY => glow::TEXTURE_BINDING_1D_ARRAY,
        glow::TEXTURE_2D_MULTISAMPLE_ARRAY => glow::TEXTURE_BINDING_2D_MULTISAMPLE_ARRAY,
        glow::TEXTURE_2D_MULTISAMPLE => glow::TEXTURE_BINDING_2D_MULTISAMPLE,
        glow::TEXTURE_CUBE_MAP_ARRAY => glow::TEXTURE_BINDING_CUBE_MAP_ARRAY,
        glow::TEXTURE_RECTANGLE => glow::TEXTURE_BINDING_RECTANGLE,
        glow::TEXTURE_2D_ARRAY => glow::TEXTURE_BINDING_2D_ARRAY,
        glow::TEXTURE_3D => glow::TEXTURE_BINDING_3D,
        glow::TEXTURE_CUBE_MAP => glow::TEXTURE_BINDING_CUBE_MAP,
        glow::TEXTURE_BUFFER => glow::TEXTURE_BINDING_BUFFER,
        copy_target => copy_target,
    }
}

impl Gl {
    /// For textures and samplers, their unit must be the active one.
    pub(in crate::gl) fn read(&self, setting: Setting) -> Value {
        let gl = &self.raw;
        // SAFETY: no name here has more than four values.
        unsafe {
            let integers = |name, index: Option<u32>| {
                let mut integers = [0; 4];
                match index {
                    Some(index) => (self.missing.get_integers_indexed)(name, index, integers.as_mut_ptr()),
                    None => gl.get_parameter_i32_slice(name, &mut integers),
                }
                integers
            };
            let plain = |name| value(integers(name, None));
            let float = |name| gl.get_parameter_f32(name).to_bits();
            match setting {
                Setting::Enabled(capability) => value([gl.is_enabled(capability)]),
                Setting::PixelStore(name) => plain(name),
                Setting::ActiveUnit => {
                    value([gl.get_parameter_i32(glow::ACTIVE_TEXTURE) as u32 - glow::TEXTURE0])
                }
                Setting::Program => plain(glow::CURRENT_PROGRAM),
                Setting::VertexArray => plain(glow::VERTEX_ARRAY_BINDING),
                Setting::DrawFramebuffer => plain(glow::DRAW_FRAMEBUFFER_BINDING),
                Setting::Buffer(target) | Setting::Texture(_, target) => plain(binding(target)),
                Setting::BufferRange(target, index) => {
                    let range = match target {
                        glow::SHADER_STORAGE_BUFFER => {
                            [glow::SHADER_STORAGE_BUFFER_START, glow::SHADER_STORAGE_BUFFER_SIZE]
                        }
                        _ => [glow::TRANSFORM_FEEDBACK_BUFFER_START, glow::TRANSFORM_FEEDBACK_BUFFER_SIZE],
                    };
                    let [start, size] = range.map(|name| gl.get_parameter_indexed_i64(name, index));
                    value([integers(binding(target), Some(index))[0].into(), start, size])
                }
                Setting::Sampler(_) => plain(glow::SAMPLER_BINDING),
                Setting::BlendEnabled(buffer) => {
                    value([(self.missing.is_enabled_indexed)(glow::BLEND, buffer)])
                }
                Setting::BlendFunction(buffer) => {
                    let index = self.capabilities.blend_per_buffer.then_some(buffer);
                    value(BLEND_FUNCTION.map(|name| integers(name, index)[0]))
                }
                Setting::ColorMask(buffer) => value(integers(glow::COLOR_WRITEMASK, Some(buffer))),
                Setting::DepthMask => plain(glow::DEPTH_WRITEMASK),
                Setting::DepthFunction => plain(glow::DEPTH_FUNC),
                Setting::FrontFace => plain(glow::FRONT_FACE),
                Setting::CullFace => plain(glow::CULL_FACE_MODE),
                // A core context may give one value for both faces.
                Setting::PolygonMode => match integers(glow::POLYGON_MODE, None) {
                    [both, 0, ..] => value([both; 2]),
                    faces => value(faces),
                },
                Setting::PolygonOffset => {
                    value([glow::POLYGON_OFFSET_FACTOR, glow::POLYGON_OFFSET_UNITS].map(float))
                }
                Setting::LineWidth => value([float(glow::LINE_WIDTH)]),
                Setting::PointSize => value([float(glow::POINT_SIZE)]),
                // As a 32-bit integer, the usual index would be clamped.
                Setting::RestartIndex => value([gl.get_parameter_i64(glow::PRIMITIVE_RESTART_INDEX) as u32]),
            }
        }
    }

    /// For textures, their unit must be the active one.
    pub(in crate::gl) fn write(&self, setting: Setting, value: Value) {
        let (gl, [a, b, c, d, e, f]) = (&self.raw, value.map(|number| number as u32));
        let name = NonZeroU32::new(a);
        // SAFETY: none of these calls takes a pointer.
        unsafe {
            match setting {
                Setting::Enabled(capability) if a == 0 => gl.disable(capability),
                Setting::Enabled(capability) => gl.enable(capability),
                Setting::PixelStore(name) => gl.pixel_store_i32(name, a as i32),
                Setting::ActiveUnit => gl.active_texture(glow::TEXTURE0 + a),
                Setting::Program => gl.use_program(name.map(glow::NativeProgram)),
                Setting::VertexArray => gl.bind_vertex_array(name.map(glow::NativeVertexArray)),
                Setting::DrawFramebuffer => {
                    gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, name.map(glow::NativeFramebuffer))
                }
                Setting::Buffer(target) => gl.bind_buffer(target, name.map(glow::NativeBuffer)),
                Setting::BufferRange(target, index) if c == 0 || a == 0 => {
                    gl.bind_buffer_base(target, index, name.map(glow::NativeBuffer));
                }
                Setting::BufferRange(target, index) => {
                    gl.bind_buffer_range(target, index, name.map(glow::NativeBuffer), b as i32, c as i32);
                }
                Setting::Texture(_, target) => gl.bind_texture(target, name.map(glow::NativeTexture)),
                Setting::Sampler(unit) => gl.bind_sampler(unit, name.map(glow::NativeSampler)),
                Setting::BlendEnabled(buffer) if a == 0 => gl.disable_draw_buffer(glow::BLEND, buffer),
                Setting::BlendEnabled(buffer) => gl.enable_draw_buffer(glow::BLEND, buffer),
                Setting::BlendFunction(buffer) if self.capabilities.blend_per_buffer => {
                    gl.blend_func_separate_draw_buffer(buffer, a, b, c, d);
                    gl.blend_equation_separate_draw_buffer(buffer, e, f);
                }
                Setting::BlendFunction(_) => {
                    gl.blend_func_separate(a, b, c, d);
                    gl.blend_equation_separate(e, f);
                }
                Setting::ColorMask(buffer) => {
                    gl.color_mask_draw_buffer(buffer, a != 0, b != 0, c != 0, d != 0)
                }
                Setting::DepthMask => gl.depth_mask(a != 0),
                Setting::DepthFunction => gl.depth_func(a),
                Setting::FrontFace => gl.front_face(a),
                Setting::CullFace => gl.cull_face(a),
                Setting::PolygonMode if a == b => gl.polygon_mode(glow::FRONT_AND_BACK, a),
                Setting::PolygonMode => {
                    gl.polygon_mode(glow::FRONT, a);
                    gl.polygon_mode(glow::BACK, b);
                }
                Setting::PolygonOffset => gl.polygon_offset(f32::from_bits(a), f32::from_bits(b)),
                Setting::LineWidth => gl.line_width(f32::from_bits(a)),
                Setting::PointSize => (self.missing.point_size)(f32::from_bits(a)),
                Setting::RestartIndex => (self.missing.primitive_restart_index)(a),
            }
        }
    }
}
