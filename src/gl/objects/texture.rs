//! Texture objects: images that shaders filter, and tables that they fetch from.

use super::buffer::Buffer;
use super::sampler::SamplerObject;
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::gl::checks::created;
use crate::gl::context::Gl;
use crate::gl::platform::{Name, Object};
use crate::gl::profile::{UNPACK_FLIP_Y_WEBGL, UNPACK_PREMULTIPLY_ALPHA_WEBGL};
use crate::gl::state::setting::Setting;
use glow::{HasContext, PixelUnpackData};

/// The size of a pixel with four 8-bit channels.
pub(in crate::gl) const RGBA8_BYTES: usize = 4;

/// The width of the 2D textures that shaders read as one long row of float texels. Every driver allows it.
pub(crate) const TEXEL_ROW: usize = 1024;

/// Uploads go through this texture unit.
pub(in crate::gl) const EDIT_UNIT: u32 = 0;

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

    pub(in crate::gl) fn raw(self) -> Option<glow::Texture> {
        Object::from_name(self.name)
    }
}

/// The contents of an image texture.
pub(crate) struct RgbaPixels<'a> {
    pub width: u32,
    pub height: u32,
    /// The number of images in an array texture, or `None` for a 2D texture.
    pub layers: Option<u32>,
    pub srgb: bool,
    /// Tight rows, one layer after another.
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
        let count = pixels.width as usize * pixels.height as usize * pixels.layers.unwrap_or(1) as usize;
        assert_eq!(pixels.bytes.len(), count * RGBA8_BYTES);

        let target = if pixels.layers.is_some() { glow::TEXTURE_2D_ARRAY } else { glow::TEXTURE_2D };
        let texture = self.empty_texture(target)?;

        let gl = &self.raw;
        let storage = if pixels.srgb { glow::SRGB8_ALPHA8 } else { glow::RGBA8 } as i32;
        let width = pixels.width as i32;
        let height = pixels.height as i32;
        let gl_type = glow::UNSIGNED_BYTE;
        let data = PixelUnpackData::Slice(Some(pixels.bytes));
        // SAFETY: the rows are tight, and the length was checked above.
        unsafe {
            if let Some(layers) = pixels.layers {
                let depth = layers as i32;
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
        self.image_texture(&RgbaPixels { width: 1, height: 1, layers: None, srgb: false, bytes: &rgba })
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

    /// A texture [`TEXEL_ROW`] wide that holds `texels` for `texelFetch`. They must fit the driver's height.
    pub fn float_texture(&self, mut texels: Vec<[f32; 4]>) -> Result<TextureObject> {
        let height = texels.len().div_ceil(TEXEL_ROW).max(1);
        texels.resize(TEXEL_ROW * height, [0.0; 4]);

        let texture = self.unfiltered_texture()?;
        let data = PixelUnpackData::Slice(Some(bytemuck::cast_slice(&texels)));
        // SAFETY: the texels were padded to whole rows.
        unsafe {
            self.raw.tex_image_2d(
                texture.target,
                0,
                glow::RGBA32F as i32,
                TEXEL_ROW as i32,
                height as i32,
                0,
                glow::RGBA,
                glow::FLOAT,
                data,
            );
        }
        Ok(texture)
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
    pub(in crate::gl) fn edit_texture(&self, texture: TextureObject, source: Option<Buffer>) {
        self.set(Setting::Texture { unit: EDIT_UNIT, target: texture.target }, [texture.name]);
        self.set(Setting::ActiveUnit, [EDIT_UNIT]);

        self.bind_buffer(glow::PIXEL_UNPACK_BUFFER, source);
        for (parameter, default) in UNPACK_DEFAULTS {
            self.set(Setting::PixelStore { parameter }, [default]);
        }
    }

    /// A texture with no storage yet, bound for editing.
    pub(in crate::gl) fn empty_texture(&self, target: u32) -> Result<TextureObject> {
        // SAFETY: takes no pointer.
        let raw = created(unsafe { self.raw.create_texture() })?;
        let texture = TextureObject { target, name: raw.name() };

        self.edit_texture(texture, None);
        Ok(texture)
    }

    /// A 2D texture that is complete without filtering or mipmaps, bound for editing.
    pub(in crate::gl) fn unfiltered_texture(&self) -> Result<TextureObject> {
        let texture = self.empty_texture(glow::TEXTURE_2D)?;
        for filter in [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER] {
            // SAFETY: takes no pointer.
            unsafe { self.raw.tex_parameter_i32(glow::TEXTURE_2D, filter, glow::NEAREST as i32) };
        }
        Ok(texture)
    }
}
