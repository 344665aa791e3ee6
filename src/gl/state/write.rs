//! Hands the value of a setting to the driver.

use super::setting::{Setting, Value};
use crate::gl::context::Gl;
use crate::gl::platform::Object;
use glow::HasContext;

impl Gl {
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
