//! Textures and their samplers: images that shaders filter, and tables that they fetch from.

use super::buffer::Buffer;
use super::gl::{Gl, created};
use super::platform::{Name, Object};
use super::profile::{UNPACK_FLIP_Y_WEBGL, UNPACK_PREMULTIPLY_ALPHA_WEBGL};
use super::state::setting::Setting;
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::model::TexelFormat;
use glam::Vec3;
use glow::{HasContext, PixelUnpackData};

/// The size of a pixel with four 8-bit channels.
pub(super) const RGBA8_BYTES: usize = 4;
/// The width of the 2D textures that shaders read as one long row of float texels. Every driver allows it.
pub(crate) const TEXEL_ROW: usize = 1024;
/// Uploads go through this texture unit.
const EDIT_UNIT: u32 = 0;

/// Each unpack parameter, with the value under which rows are read as they lie.
const UNPACK_DEFAULTS: [(u32, i32); 9] = [
    (glow::UNPACK_ALIGNMENT, 4),
    (glow::UNPACK_IMAGE_HEIGHT, 0),
    (glow::UNPACK_ROW_LENGTH, 0),
    (glow::UNPACK_SKIP_IMAGES, 0),
    (glow::UNPACK_SKIP_PIXELS, 0),
    (glow::UNPACK_SKIP_ROWS, 0),
    (glow::UNPACK_SWAP_BYTES, 0),
    (UNPACK_FLIP_Y_WEBGL, 0),
    (UNPACK_PREMULTIPLY_ALPHA_WEBGL, 0),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TextureObject {
    pub target: u32,
    name: Name,
}

impl TextureObject {
    /// The name by which a native host knows the texture.
    pub fn number(self) -> u32 {
        self.name as u32
    }

    pub(super) fn raw(self) -> Option<glow::Texture> {
        Object::from_name(self.name)
    }
}

/// The contents of an image texture.
pub(crate) struct RgbaPixels<'a> {
    pub width: u32,
    pub height: u32,
    /// The number of images in an array texture, or `None` for a 2D texture.
    pub array_length: Option<u32>,
    pub srgb: bool,
    /// Tight rows, one image after another.
    pub bytes: &'a [u8],
}

/// A one-dimensional table, wrapped into the rows of a 2D texture.
#[derive(Clone, Copy)]
pub(crate) struct TableTexture {
    pub texture: TextureObject,
    /// The base-2 logarithm of the texture's width.
    pub width_log2: u32,
}

impl Gl {
    /// Without a sampler object, the texture's own parameters apply.
    pub fn bind_texture(&self, unit: u32, texture: TextureObject, sampler: Option<SamplerObject>) {
        self.set(Setting::Texture { unit, target: texture.target }, [texture.name]);
        self.set(Setting::Sampler { unit }, [sampler.map_or(0, SamplerObject::name)]);
    }

    /// A mipmapped 2D texture, or an array of them.
    pub fn image_texture(&self, pixels: &RgbaPixels) -> Result<TextureObject> {
        let count =
            pixels.width as usize * pixels.height as usize * pixels.array_length.unwrap_or(1) as usize;
        assert_eq!(pixels.bytes.len(), count * RGBA8_BYTES);

        let target = if pixels.array_length.is_some() { glow::TEXTURE_2D_ARRAY } else { glow::TEXTURE_2D };
        let texture = self.empty_texture(target)?;

        let gl = &self.raw;
        let storage = if pixels.srgb { glow::SRGB8_ALPHA8 } else { glow::RGBA8 } as i32;
        let width = pixels.width as i32;
        let height = pixels.height as i32;
        let gl_type = glow::UNSIGNED_BYTE;
        let data = PixelUnpackData::Slice(Some(pixels.bytes));
        // SAFETY: the rows are tight, and the length was checked above.
        unsafe {
            if let Some(length) = pixels.array_length {
                let depth = length as i32;
                gl.tex_image_3d(target, 0, storage, width, height, depth, 0, glow::RGBA, gl_type, data);
            } else {
                gl.tex_image_2d(target, 0, storage, width, height, 0, glow::RGBA, gl_type, data);
            }
            gl.generate_mipmap(target);
        }
        Ok(texture)
    }

    /// A 2D texture of one linear pixel.
    pub fn solid_texture(&self, rgba: [u8; RGBA8_BYTES]) -> Result<TextureObject> {
        self.image_texture(&RgbaPixels { width: 1, height: 1, array_length: None, srgb: false, bytes: &rgba })
    }

    /// A texture that holds `texels` for `texelFetch`.
    pub fn table_texture(&self, mut texels: Vec<[u32; 4]>) -> Result<TableTexture> {
        let count = texels.len().max(1);
        let largest = self.capabilities.texture_size;

        // The width is a power of two, so that a shader finds a texel with a shift and a mask.
        let width = count.isqrt().next_power_of_two().min(1 << largest.ilog2());
        let height = count.div_ceil(width);
        if height > largest {
            let cause = format!(
                "a batch's {count} morph offsets and influences exceed the driver's \
                 {largest}x{largest} texture"
            );
            return Err(Error::new(ErrorKind::Limit, cause));
        }
        texels.resize(width * height, [0; 4]);

        let texture = self.unfiltered_texture()?;
        // SAFETY: the texels were padded to whole rows.
        unsafe {
            self.raw.tex_image_2d(
                texture.target,
                0,
                glow::RGBA32UI as i32,
                width as i32,
                height as i32,
                0,
                glow::RGBA_INTEGER,
                glow::UNSIGNED_INT,
                PixelUnpackData::Slice(Some(bytemuck::cast_slice(&texels))),
            );
        }
        Ok(TableTexture { texture, width_log2: width.ilog2() })
    }

    /// A texture that reads `buffer` in place, as texels of a sized `format` such as `GL_R32F`.
    pub fn buffer_texture(&self, buffer: Buffer, format: u32) -> Result<TextureObject> {
        let texture = self.empty_texture(glow::TEXTURE_BUFFER)?;
        // SAFETY: takes no pointer.
        unsafe { self.raw.tex_buffer(glow::TEXTURE_BUFFER, format, Some(buffer.raw)) };
        Ok(texture)
    }

    /// One of the host's textures, checked so that binding it is no GL error. Only GL 4.5 can tell a texture's
    /// target, and a host that wants nothing read gets no check.
    pub fn host_texture(&self, target: u32, name: u32) -> Result<TextureObject> {
        let texture = TextureObject { target, name: self.platform.host_texture(name)? };
        if name == 0 || !self.keeps_host_state() {
            return Ok(texture);
        }
        ensure!(self.platform.is_texture(&self.raw, texture.name), "this context has no texture {name}");

        // A buffer texture has no parameters to ask for.
        if let Some(get_integer) =
            self.functions.get_texture_integer.filter(|_| target != glow::TEXTURE_BUFFER)
        {
            let mut found = 0;
            // SAFETY: this parameter has a single value.
            unsafe { get_integer(name, glow::TEXTURE_TARGET, &mut found) };
            ensure!(
                found as u32 == target,
                "texture {name} has the target {found:#x}, where {target:#x} is needed"
            );
        }
        Ok(texture)
    }

    pub fn delete_texture(&self, texture: TextureObject) {
        if let Some(raw) = texture.raw() {
            // SAFETY: takes no pointer.
            unsafe { self.raw.delete_texture(raw) };
            self.forget_bindings();
        }
    }

    /// Makes `texture` the one that upload calls act on, reading tight rows from `source` or from memory.
    pub(super) fn edit_texture(&self, texture: TextureObject, source: Option<Buffer>) {
        self.set(Setting::Texture { unit: EDIT_UNIT, target: texture.target }, [texture.name]);
        self.set(Setting::ActiveUnit, [EDIT_UNIT]);

        self.bind_buffer(glow::PIXEL_UNPACK_BUFFER, source);
        for (parameter, default) in UNPACK_DEFAULTS {
            self.set(Setting::PixelStore { parameter }, [default]);
        }
    }

    /// A texture with no storage yet, bound for editing.
    pub(super) fn empty_texture(&self, target: u32) -> Result<TextureObject> {
        // SAFETY: takes no pointer.
        let raw = created(unsafe { self.raw.create_texture() })?;
        let texture = TextureObject { target, name: raw.name() };

        self.edit_texture(texture, None);
        Ok(texture)
    }

    /// A 2D texture that is complete without filtering or mipmaps, bound for editing.
    pub(super) fn unfiltered_texture(&self) -> Result<TextureObject> {
        let texture = self.empty_texture(glow::TEXTURE_2D)?;
        for filter in [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER] {
            // SAFETY: takes no pointer.
            unsafe { self.raw.tex_parameter_i32(glow::TEXTURE_2D, filter, glow::NEAREST as i32) };
        }
        Ok(texture)
    }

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

    pub fn sampler(&self, parameters: &SamplerParameters) -> Result<SamplerObject> {
        let gl = &self.raw;
        // SAFETY: none of these calls takes a pointer.
        unsafe {
            let raw = created(gl.create_sampler())?;
            gl.sampler_parameter_i32(raw, glow::TEXTURE_MAG_FILTER, parameters.mag_filter as i32);
            gl.sampler_parameter_i32(raw, glow::TEXTURE_MIN_FILTER, parameters.min_filter as i32);
            gl.sampler_parameter_i32(raw, glow::TEXTURE_WRAP_S, parameters.wrap_s as i32);
            gl.sampler_parameter_i32(raw, glow::TEXTURE_WRAP_T, parameters.wrap_t as i32);
            Ok(SamplerObject { raw })
        }
    }

    pub fn delete_sampler(&self, sampler: SamplerObject) {
        // SAFETY: takes no pointer.
        unsafe { self.raw.delete_sampler(sampler.raw) };
        self.forget_bindings();
    }
}

/// The contents of a 2D texture.
pub(crate) struct MipLevels {
    pub width: u32,
    pub height: u32,
    pub format: TexelFormat,
    pub srgb: bool,
    /// From the full size down. They may stop before the size of one pixel.
    pub levels: Vec<Vec<u8>>,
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

#[derive(Clone, Copy, Debug)]
pub(crate) struct SamplerObject {
    raw: glow::Sampler,
}

impl SamplerObject {
    pub(super) fn name(self) -> Name {
        self.raw.name()
    }
}

/// Filters and wrap modes, as GL's constants.
pub(crate) struct SamplerParameters {
    pub mag_filter: u32,
    pub min_filter: u32,
    pub wrap_s: u32,
    pub wrap_t: u32,
}
