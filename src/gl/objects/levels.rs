//! Textures that come with their mip levels, in whichever block format the driver takes.

use super::texture::{RGBA8_BYTES, TextureObject};
use crate::error::Result;
use crate::gl::context::Gl;
use crate::model::TexelFormat;
use glam::Vec3;
use glow::{HasContext, PixelUnpackData};

/// The contents of a 2D texture.
pub(crate) struct MipLevels {
    pub width: u32,
    pub height: u32,
    pub format: TexelFormat,
    pub srgb: bool,
    /// From the full size down. They may stop before the size of one pixel.
    pub levels: Vec<Vec<u8>>,
}

impl Gl {
    /// The smallest format that the driver takes for an image of this size.
    pub fn texel_format(&self, width: u32, height: u32) -> TexelFormat {
        // WebGL and Direct3D, which ANGLE runs on, take whole blocks only.
        let is_allowed =
            self.capabilities.profile.is_desktop() || (width.is_multiple_of(4) && height.is_multiple_of(4));
        if is_allowed { self.capabilities.profile.block_format } else { TexelFormat::Rgba8 }
    }

    /// A texture of half floats from mip levels that are twice as wide as they are high.
    pub fn radiance_texture(&self, width: u32, levels: &[Vec<Vec3>]) -> Result<TextureObject> {
        let texture = self.empty_texture(glow::TEXTURE_2D)?;
        // SAFETY: takes no pointer.
        unsafe {
            self.raw.tex_parameter_i32(texture.target, glow::TEXTURE_MAX_LEVEL, levels.len() as i32 - 1);
        };

        for (texels, level) in levels.iter().zip(0..) {
            let width = (width >> level) as i32;
            let height = width / 2;
            assert_eq!(texels.len(), (width * height) as usize);
            let data = PixelUnpackData::Slice(Some(bytemuck::cast_slice(texels)));
            // SAFETY: the rows are tight, and the length was checked above.
            unsafe {
                self.raw.tex_image_2d(
                    texture.target,
                    level,
                    glow::RGB16F as i32,
                    width,
                    height,
                    0,
                    glow::RGB,
                    glow::FLOAT,
                    data,
                );
            }
        }
        Ok(texture)
    }

    pub fn texture_from_levels(&self, image: &MipLevels) -> Result<TextureObject> {
        let texture = self.empty_texture(glow::TEXTURE_2D)?;
        let storage = internal_format(image.format, image.srgb) as i32;
        let gl = &self.raw;
        // SAFETY: takes no pointer.
        unsafe {
            gl.tex_parameter_i32(texture.target, glow::TEXTURE_MAX_LEVEL, image.levels.len() as i32 - 1);
        };

        for (bytes, level) in image.levels.iter().zip(0..) {
            let width = (image.width >> level).max(1) as i32;
            let height = (image.height >> level).max(1) as i32;
            if image.format != TexelFormat::Rgba8 {
                let length = bytes.len() as i32;
                // SAFETY: GL reads no more than the length that it is given.
                unsafe {
                    gl.compressed_tex_image_2d(
                        texture.target,
                        level,
                        storage,
                        width,
                        height,
                        0,
                        length,
                        bytes,
                    );
                };
                continue;
            }

            assert_eq!(bytes.len(), width as usize * height as usize * RGBA8_BYTES);
            let data = PixelUnpackData::Slice(Some(bytes));
            // SAFETY: the rows are tight, and the length was checked above.
            unsafe {
                gl.tex_image_2d(
                    texture.target,
                    level,
                    storage,
                    width,
                    height,
                    0,
                    glow::RGBA,
                    glow::UNSIGNED_BYTE,
                    data,
                );
            }
        }
        Ok(texture)
    }
}

fn internal_format(format: TexelFormat, srgb: bool) -> u32 {
    let [linear, encoded] = match format {
        TexelFormat::Rgba8 => [glow::RGBA8, glow::SRGB8_ALPHA8],
        TexelFormat::Bc3 => [glow::COMPRESSED_RGBA_S3TC_DXT5_EXT, glow::COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT],
        TexelFormat::Bc7 => [glow::COMPRESSED_RGBA_BPTC_UNORM, glow::COMPRESSED_SRGB_ALPHA_BPTC_UNORM],
        TexelFormat::Etc2 => [glow::COMPRESSED_RGBA8_ETC2_EAC, glow::COMPRESSED_SRGB8_ALPHA8_ETC2_EAC],
        TexelFormat::Astc => [glow::COMPRESSED_RGBA_ASTC_4x4_KHR, glow::COMPRESSED_SRGB8_ALPHA8_ASTC_4x4_KHR],
    };
    if srgb { encoded } else { linear }
}
