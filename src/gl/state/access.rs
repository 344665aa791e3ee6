//! Asks the driver for the value of a setting, and hands it one.

use super::setting::{Setting, Value, to_value};
use crate::gl::gl::Gl;
use crate::gl::platform::Object;
use glow::HasContext;

/// The parameters that make up a [`Setting::BlendFunction`].
const BLEND_PARAMETERS: [u32; 6] = [
    glow::BLEND_SRC_RGB,
    glow::BLEND_DST_RGB,
    glow::BLEND_SRC_ALPHA,
    glow::BLEND_DST_ALPHA,
    glow::BLEND_EQUATION_RGB,
    glow::BLEND_EQUATION_ALPHA,
];

impl Gl {
    /// For a texture or a sampler, its unit must be the active one.
    pub(super) fn read(&self, setting: Setting) -> Value {
        match setting {
            Setting::Enabled { capability } => {
                // SAFETY: takes no pointer.
                to_value([unsafe { self.raw.is_enabled(capability) }])
            }
            Setting::PixelStore { parameter } => self.read_parameter(parameter),
            Setting::ActiveUnit => {
                let [unit, ..] = self.get_integers(glow::ACTIVE_TEXTURE, None);
                // A lost context answers 0.
                to_value([(unit as u32).saturating_sub(glow::TEXTURE0)])
            }
            Setting::Program => self.read_binding(glow::CURRENT_PROGRAM),
            Setting::VertexArray => self.read_binding(glow::VERTEX_ARRAY_BINDING),
            Setting::DrawFramebuffer => self.read_binding(glow::DRAW_FRAMEBUFFER_BINDING),
            Setting::ReadFramebuffer => self.read_binding(glow::READ_FRAMEBUFFER_BINDING),
            Setting::Viewport => {
                let mut rectangle = [0; 4];
                // SAFETY: this parameter has four values.
                unsafe { self.raw.get_parameter_i32_slice(glow::VIEWPORT, &mut rectangle) };
                to_value(rectangle)
            }
            Setting::DepthRange => {
                let mut range = [0.0; 2];
                // SAFETY: this parameter has two values.
                unsafe { self.raw.get_parameter_f32_slice(glow::DEPTH_RANGE, &mut range) };
                to_value(range.map(f32::to_bits))
            }
            Setting::Buffer { target } => self.read_binding(binding_parameter(target)),
            Setting::BufferRange { target, index } => self.read_buffer_range(target, index),
            Setting::Texture { target, .. } => self.read_binding(binding_parameter(target)),
            Setting::Sampler { .. } => self.read_binding(glow::SAMPLER_BINDING),
            Setting::BlendEnabled { draw_buffer } => match self.functions.is_enabled_indexed {
                // SAFETY: takes no pointer.
                Some(is_enabled) => to_value([unsafe { is_enabled(glow::BLEND, draw_buffer) }]),
                None => self.read(Setting::Enabled { capability: glow::BLEND }),
            },
            Setting::BlendFunction { draw_buffer } => self.read_blend_function(draw_buffer),
            Setting::ColorMask { draw_buffer } => {
                let index = self.capabilities.profile.has_indexed_draw_buffers().then_some(draw_buffer);
                to_value(self.get_integers(glow::COLOR_WRITEMASK, index))
            }
            Setting::DepthMask => self.read_parameter(glow::DEPTH_WRITEMASK),
            Setting::DepthFunction => self.read_parameter(glow::DEPTH_FUNC),
            Setting::FrontFace => self.read_parameter(glow::FRONT_FACE),
            Setting::CullFace => self.read_parameter(glow::CULL_FACE_MODE),
            Setting::PolygonMode => self.read_polygon_mode(),
            Setting::PolygonOffset => {
                let factor = self.get_float_bits(glow::POLYGON_OFFSET_FACTOR);
                let units = self.get_float_bits(glow::POLYGON_OFFSET_UNITS);
                let has_clamp = self.functions.polygon_offset_clamp.is_some();
                let clamp = if has_clamp { self.get_float_bits(glow::POLYGON_OFFSET_CLAMP) } else { 0 };
                to_value([factor, units, clamp])
            }
            Setting::LineWidth => to_value([self.get_float_bits(glow::LINE_WIDTH)]),
            Setting::PointSize => to_value([self.get_float_bits(glow::POINT_SIZE)]),
            Setting::RestartIndex => self.read_restart_index(),
        }
    }

    /// The value of a setting that is a single integer parameter.
    fn read_parameter(&self, parameter: u32) -> Value {
        to_value(self.get_integers(parameter, None))
    }

    fn read_binding(&self, parameter: u32) -> Value {
        to_value([self.platform.binding(&self.raw, parameter, None)])
    }

    fn read_buffer_range(&self, target: u32, index: u32) -> Value {
        let parameters = match target {
            glow::SHADER_STORAGE_BUFFER => {
                [glow::SHADER_STORAGE_BUFFER_START, glow::SHADER_STORAGE_BUFFER_SIZE]
            }
            _ => [glow::TRANSFORM_FEEDBACK_BUFFER_START, glow::TRANSFORM_FEEDBACK_BUFFER_SIZE],
        };
        // SAFETY: each of these parameters has a single value.
        let get = |parameter| unsafe { self.raw.get_parameter_indexed_i64(parameter, index) };

        let [offset, size] = parameters.map(get);
        let buffer = self.platform.binding(&self.raw, binding_parameter(target), Some(index));
        to_value([buffer, offset, size])
    }

    fn read_blend_function(&self, draw_buffer: u32) -> Value {
        let index = self.capabilities.blend_per_buffer.then_some(draw_buffer);
        to_value(BLEND_PARAMETERS.map(|parameter| self.get_integers(parameter, index)[0]))
    }

    fn read_polygon_mode(&self) -> Value {
        match self.get_integers(glow::POLYGON_MODE, None) {
            // A core context may give one value for both faces.
            [both, 0, ..] => to_value([both, both]),
            [front, back, ..] => to_value([front, back]),
        }
    }

    /// Reads 64 bits, because the usual index would be clamped as a signed 32-bit integer.
    fn read_restart_index(&self) -> Value {
        // SAFETY: this parameter has a single value.
        let index = unsafe { self.raw.get_parameter_i64(glow::PRIMITIVE_RESTART_INDEX) };
        to_value([index as u32])
    }

    /// A parameter's values, padded with zeros.
    fn get_integers(&self, parameter: u32, index: Option<u32>) -> [i32; 4] {
        let Some((index, get_indexed)) = index.zip(self.functions.get_integers_indexed) else {
            return self.platform.integers(&self.raw, parameter);
        };
        let mut integers = [0; 4];
        // SAFETY: no parameter in this file has more than four values.
        unsafe { get_indexed(parameter, index, integers.as_mut_ptr()) };
        integers
    }

    fn get_float_bits(&self, parameter: u32) -> u32 {
        // SAFETY: each float parameter in this file has a single value.
        unsafe { self.raw.get_parameter_f32(parameter) }.to_bits()
    }

    /// For a texture, its unit must be the active one.
    pub(super) fn write(&self, setting: Setting, value: Value) {
        if self.platform.bind_host_object(setting, value) {
            return;
        }
        let gl = &self.raw;
        let is_indexed = self.capabilities.profile.has_indexed_draw_buffers();
        let numbers = value.map(|number| number as u32);

        // Most settings are one number, read in one of these ways.
        let [number, ..] = numbers;
        let is_on = number != 0;
        let [name, ..] = value;
        let float = f32::from_bits(number);

        // SAFETY: none of these calls takes a pointer.
        unsafe {
            match setting {
                Setting::Enabled { capability } if is_on => gl.enable(capability),
                Setting::Enabled { capability } => gl.disable(capability),
                Setting::PixelStore { parameter } => gl.pixel_store_i32(parameter, number as i32),
                Setting::ActiveUnit => gl.active_texture(glow::TEXTURE0 + number),
                Setting::Program => gl.use_program(Object::from_name(name)),
                Setting::VertexArray => gl.bind_vertex_array(Object::from_name(name)),
                Setting::DrawFramebuffer => {
                    gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, Object::from_name(name));
                }
                Setting::ReadFramebuffer => {
                    gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Object::from_name(name));
                }
                Setting::Viewport => {
                    let [x, y, width, height, ..] = numbers.map(|number| number as i32);
                    gl.viewport(x, y, width, height);
                }
                Setting::DepthRange => {
                    let [near, far, ..] = numbers.map(f32::from_bits);
                    if self.capabilities.profile.is_desktop() {
                        gl.depth_range_f64(near.into(), far.into());
                    } else {
                        gl.depth_range_f32(near, far);
                    }
                }
                Setting::Buffer { target } => gl.bind_buffer(target, Object::from_name(name)),
                Setting::BufferRange { target, index } => self.write_buffer_range(target, index, value),
                Setting::Texture { target, .. } => gl.bind_texture(target, Object::from_name(name)),
                Setting::Sampler { unit } => gl.bind_sampler(unit, Object::from_name(name)),
                Setting::BlendEnabled { .. } if !is_indexed => {
                    self.write(Setting::Enabled { capability: glow::BLEND }, value);
                }
                Setting::BlendEnabled { draw_buffer } if is_on => {
                    gl.enable_draw_buffer(glow::BLEND, draw_buffer);
                }
                Setting::BlendEnabled { draw_buffer } => gl.disable_draw_buffer(glow::BLEND, draw_buffer),
                Setting::BlendFunction { draw_buffer } => self.write_blend_function(draw_buffer, numbers),
                Setting::ColorMask { draw_buffer } => {
                    let [red, green, blue, alpha, ..] = numbers.map(|channel| channel != 0);
                    if is_indexed {
                        gl.color_mask_draw_buffer(draw_buffer, red, green, blue, alpha);
                    } else {
                        gl.color_mask(red, green, blue, alpha);
                    }
                }
                Setting::DepthMask => gl.depth_mask(is_on),
                Setting::DepthFunction => gl.depth_func(number),
                Setting::FrontFace => gl.front_face(number),
                Setting::CullFace => gl.cull_face(number),
                Setting::PolygonMode => self.write_polygon_mode(numbers),
                Setting::PolygonOffset => {
                    let [factor, units, clamp, ..] = numbers.map(f32::from_bits);
                    match self.functions.polygon_offset_clamp {
                        Some(polygon_offset_clamp) if clamp != 0.0 => {
                            polygon_offset_clamp(factor, units, clamp);
                        }
                        _ => gl.polygon_offset(factor, units),
                    }
                }
                Setting::LineWidth => gl.line_width(float),
                Setting::PointSize => {
                    if let Some(point_size) = self.functions.point_size {
                        point_size(float);
                    }
                }
                Setting::RestartIndex => {
                    if let Some(restart_index) = self.functions.primitive_restart_index {
                        restart_index(number);
                    }
                }
            }
        }
    }

    fn write_buffer_range(&self, target: u32, index: u32, value: Value) {
        let [name, offset, size, ..] = value;
        let buffer = glow::Buffer::from_name(name);

        // SAFETY: neither call takes a pointer.
        unsafe {
            if buffer.is_none() || size == 0 {
                self.raw.bind_buffer_base(target, index, buffer);
            } else {
                self.raw.bind_buffer_range(target, index, buffer, offset as i32, size as i32);
            }
        }
    }

    fn write_blend_function(&self, draw_buffer: u32, numbers: [u32; 6]) {
        let gl = &self.raw;
        let [src_rgb, dst_rgb, src_alpha, dst_alpha, rgb_equation, alpha_equation] = numbers;

        // SAFETY: none of these calls takes a pointer.
        unsafe {
            if self.capabilities.blend_per_buffer {
                gl.blend_func_separate_draw_buffer(draw_buffer, src_rgb, dst_rgb, src_alpha, dst_alpha);
                gl.blend_equation_separate_draw_buffer(draw_buffer, rgb_equation, alpha_equation);
            } else {
                gl.blend_func_separate(src_rgb, dst_rgb, src_alpha, dst_alpha);
                gl.blend_equation_separate(rgb_equation, alpha_equation);
            }
        }
    }

    /// Only a compatibility context can give the two faces different modes.
    fn write_polygon_mode(&self, numbers: [u32; 6]) {
        let [front, back, ..] = numbers;

        // SAFETY: takes no pointer.
        unsafe {
            if front == back {
                self.raw.polygon_mode(glow::FRONT_AND_BACK, front);
            } else {
                self.raw.polygon_mode(glow::FRONT, front);
                self.raw.polygon_mode(glow::BACK, back);
            }
        }
    }
}

/// The parameter under which the binding of a buffer or texture target is queried.
fn binding_parameter(target: u32) -> u32 {
    match target {
        glow::ARRAY_BUFFER => glow::ARRAY_BUFFER_BINDING,
        glow::PIXEL_UNPACK_BUFFER => glow::PIXEL_UNPACK_BUFFER_BINDING,
        glow::QUERY_BUFFER => glow::QUERY_BUFFER_BINDING,
        glow::SHADER_STORAGE_BUFFER => glow::SHADER_STORAGE_BUFFER_BINDING,
        glow::TRANSFORM_FEEDBACK_BUFFER => glow::TRANSFORM_FEEDBACK_BUFFER_BINDING,

        glow::TEXTURE_1D => glow::TEXTURE_BINDING_1D,
        glow::TEXTURE_1D_ARRAY => glow::TEXTURE_BINDING_1D_ARRAY,
        glow::TEXTURE_2D => glow::TEXTURE_BINDING_2D,
        glow::TEXTURE_2D_ARRAY => glow::TEXTURE_BINDING_2D_ARRAY,
        glow::TEXTURE_2D_MULTISAMPLE => glow::TEXTURE_BINDING_2D_MULTISAMPLE,
        glow::TEXTURE_2D_MULTISAMPLE_ARRAY => glow::TEXTURE_BINDING_2D_MULTISAMPLE_ARRAY,
        glow::TEXTURE_3D => glow::TEXTURE_BINDING_3D,
        glow::TEXTURE_BUFFER => glow::TEXTURE_BINDING_BUFFER,
        glow::TEXTURE_CUBE_MAP => glow::TEXTURE_BINDING_CUBE_MAP,
        glow::TEXTURE_CUBE_MAP_ARRAY => glow::TEXTURE_BINDING_CUBE_MAP_ARRAY,
        glow::TEXTURE_RECTANGLE => glow::TEXTURE_BINDING_RECTANGLE,

        // The two copy targets are queried under their own names.
        copy_target => copy_target,
    }
}
