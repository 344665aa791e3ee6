//! The engine's render targets: a shadow map and a G-buffer.
//!
//! Every `unsafe` block is GL calls on the canvas's current context, none of which takes a raw pointer.

use crate::common::canvas::Size;
use anyhow::{Error, Result, ensure};
use glow::{Context, Framebuffer, HasContext, PixelUnpackData, TEXTURE_2D, Texture};

/// The colour attachments, in the order of the outputs of gbuffer.glsl.
const ALBEDO: u32 = glow::COLOR_ATTACHMENT0;
const NORMAL: u32 = glow::COLOR_ATTACHMENT1;
const POSITION: u32 = glow::COLOR_ATTACHMENT2;

/// A framebuffer with a depth texture. With nothing more attached, it is a shadow map.
pub struct Target {
    framebuffer: Framebuffer,
    pub depth: Texture,
    pub size: Size,
}

impl Target {
    /// Leaves the framebuffer bound.
    pub fn new(gl: &Context, size: Size) -> Result<Self> {
        // SAFETY: see the module's note.
        unsafe {
            let framebuffer = gl.create_framebuffer().map_err(Error::msg)?;
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
            gl.draw_buffers(&[]);
            gl.read_buffer(glow::NONE);

            let depth = attach_texture(gl, glow::DEPTH_ATTACHMENT, glow::DEPTH_COMPONENT24, size)?;
            gl.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_COMPARE_MODE, glow::COMPARE_REF_TO_TEXTURE as i32);
            Ok(Self { framebuffer, depth, size })
        }
    }

    pub fn bind_and_clear(&self, gl: &Context) {
        // SAFETY: see the module's note.
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(self.framebuffer));
            gl.viewport(0, 0, self.size.width as i32, self.size.height as i32);
            gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
        }
    }
}

pub struct GBuffer {
    pub target: Target,
    pub albedos: Texture,
    pub normals: Texture,
    pub positions: Texture,
}

impl GBuffer {
    pub fn new(gl: &Context, size: Size) -> Result<Self> {
        let target = Target::new(gl, size)?;
        let albedos = attach_texture(gl, ALBEDO, glow::RGBA16F, size)?;
        let normals = attach_texture(gl, NORMAL, glow::RGBA16F, size)?;
        let positions = attach_texture(gl, POSITION, glow::RGBA32F, size)?;
        // SAFETY: see the module's note.
        let status = unsafe {
            gl.draw_buffers(&[ALBEDO, NORMAL, POSITION]);
            gl.check_framebuffer_status(glow::FRAMEBUFFER)
        };
        ensure!(
            status == glow::FRAMEBUFFER_COMPLETE,
            "cannot draw to float textures; OpenGL ES 3.0 needs GL_EXT_color_buffer_float for that"
        );
        Ok(Self { target, albedos, normals, positions })
    }

    pub fn destroy(self, gl: &Context) {
        // SAFETY: see the module's note.
        unsafe {
            gl.delete_framebuffer(self.target.framebuffer);
            for texture in [self.albedos, self.normals, self.positions, self.target.depth] {
                gl.delete_texture(texture);
            }
        }
    }
}

/// Attaches a new texture to the bound framebuffer, and leaves the texture bound.
fn attach_texture(gl: &Context, attachment: u32, internal_format: u32, size: Size) -> Result<Texture> {
    // OpenGL ES takes one type for each format, and cannot filter 32-bit floats.
    let (format, gl_type, filter) = match attachment {
        glow::DEPTH_ATTACHMENT => (glow::DEPTH_COMPONENT, glow::UNSIGNED_INT, glow::LINEAR),
        _ => (glow::RGBA, glow::FLOAT, glow::NEAREST),
    };
    let width = size.width as i32;
    let height = size.height as i32;
    let no_data = PixelUnpackData::Slice(None);

    // SAFETY: see the module's note.
    unsafe {
        let texture = gl.create_texture().map_err(Error::msg)?;
        gl.bind_texture(TEXTURE_2D, Some(texture));
        gl.tex_image_2d(TEXTURE_2D, 0, internal_format as i32, width, height, 0, format, gl_type, no_data);
        gl.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_MIN_FILTER, filter as i32);
        gl.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_MAG_FILTER, filter as i32);
        gl.framebuffer_texture_2d(glow::FRAMEBUFFER, attachment, TEXTURE_2D, Some(texture), 0);
        Ok(texture)
    }
}
