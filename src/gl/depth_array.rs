//! An array of square depth maps that can be drawn into, and sampled with comparison.

use super::gl::{Gl, created};
use super::platform::Object;
use super::state::setting::Setting;
use super::texture::TextureObject;
use crate::error::Result;
use glow::{HasContext, PixelUnpackData};

const PARAMETERS: [(u32, u32); 6] = [
    (glow::TEXTURE_MIN_FILTER, glow::LINEAR),
    (glow::TEXTURE_MAG_FILTER, glow::LINEAR),
    (glow::TEXTURE_WRAP_S, glow::CLAMP_TO_EDGE),
    (glow::TEXTURE_WRAP_T, glow::CLAMP_TO_EDGE),
    (glow::TEXTURE_COMPARE_MODE, glow::COMPARE_REF_TO_TEXTURE),
    (glow::TEXTURE_COMPARE_FUNC, glow::LEQUAL),
];

#[derive(Clone, Copy)]
pub(crate) struct DepthArray {
    pub texture: TextureObject,
    pub size: u32,
    pub count: u32,
    framebuffer: glow::Framebuffer,
}

impl Gl {
    pub fn depth_array(&self, size: u32, count: u32) -> Result<DepthArray> {
        let gl = &self.raw;
        let texture = self.empty_texture(glow::TEXTURE_2D_ARRAY)?;
        // SAFETY: no pixels are given, and no buffer is bound to take them from.
        let framebuffer = unsafe {
            let storage = glow::DEPTH_COMPONENT24 as i32;
            let [side, depth] = [size, count].map(|number| number as i32);
            let nothing = PixelUnpackData::Slice(None);
            gl.tex_image_3d(
                texture.target,
                0,
                storage,
                side,
                side,
                depth,
                0,
                glow::DEPTH_COMPONENT,
                glow::UNSIGNED_INT,
                nothing,
            );
            for (parameter, value) in PARAMETERS {
                gl.tex_parameter_i32(texture.target, parameter, value as i32);
            }
            created(gl.create_framebuffer())?
        };

        // Before GL 4.1 a framebuffer with no colour is complete only if it neither draws nor reads any.
        self.set(Setting::DrawFramebuffer, [framebuffer.name()]);
        self.set(Setting::ReadFramebuffer, [framebuffer.name()]);
        // SAFETY: glow passes the slice's own length.
        unsafe {
            gl.draw_buffers(&[glow::NONE]);
            gl.read_buffer(glow::NONE);
        }
        Ok(DepthArray { texture, size, count, framebuffer })
    }

    /// Makes one map the target of a [redirection](Self::begin_redirection), and clears it.
    pub fn begin_depth_map(&self, maps: DepthArray, map: u32, keeps_host_state: bool) {
        self.redirect(maps.framebuffer.name(), maps.size);
        let _guard = self.guard(keeps_host_state);
        self.set(Setting::DepthMask, [true]);
        self.disable(glow::RASTERIZER_DISCARD);
        // SAFETY: a depth buffer is cleared to one value.
        unsafe {
            let texture = maps.texture.raw();
            self.raw.framebuffer_texture_layer(
                glow::DRAW_FRAMEBUFFER,
                glow::DEPTH_ATTACHMENT,
                texture,
                0,
                map as i32,
            );
            self.raw.clear_buffer_f32_slice(glow::DEPTH, 0, &[1.0]);
        }
    }

    pub fn delete_depth_array(&self, maps: DepthArray) {
        // SAFETY: takes no pointer.
        unsafe { self.raw.delete_framebuffer(maps.framebuffer) };
        self.delete_texture(maps.texture);
    }

    /// The object by which the page knows the maps.
    #[cfg(target_arch = "wasm32")]
    pub fn webgl_texture(&self, maps: DepthArray) -> Option<web_sys::WebGlTexture> {
        self.edit_texture(maps.texture, None);
        self.platform.bound_object(glow::TEXTURE_BINDING_2D_ARRAY)
    }
}
