//! Textures and sampler objects.

use crate::gl::state::setting::{Setting, value};
use crate::gl::{Buffer, Gl, created};
use crate::{Error, ErrorKind, Result};
use glow::{HasContext, PixelUnpackData};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TextureObject {
    pub target: u32,
    pub name: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct SamplerObject(glow::Sampler);

const UNPACK_DEFAULTS: [(u32, i32); 7] = [
    (glow::UNPACK_ALIGNMENT, 4),
    (glow::UNPACK_IMAGE_HEIGHT, 0),
    (glow::UNPACK_ROW_LENGTH, 0),
    (glow::UNPACK_SKIP_IMAGES, 0),
    (glow::UNPACK_SKIP_PIXELS, 0),
    (glow::UNPACK_SKIP_ROWS, 0),
    (glow::UNPACK_SWAP_BYTES, 0),
];

impl Gl {
    /// Without a sampler object, the texture's own parameters apply.
    pub fn bind_texture(&self, unit: u32, texture: TextureObject, sampler: Option<SamplerObject>) {
        self.set(Setting::Texture(unit, texture.target), value([texture.name]));
        self.set(Setting::Sampler(unit), value([sampler.map_or(0, |sampler| sampler.0.0.get())]));
    }

    /// Makes `texture` the one that upload calls act on, reading tight rows from `source` or from memory.
    pub(in crate::gl) fn edit_texture(&self, texture: TextureObject, source: Option<Buffer>) {
        self.set(Setting::Texture(0, texture.target), value([texture.name]));
        self.set(Setting::ActiveUnit, value([0]));
        self.bind_buffer(glow::PIXEL_UNPACK_BUFFER, source);
        UNPACK_DEFAULTS
            .iter()
            .for_each(|&(name, default)| self.set(Setting::PixelStore(name), value([default])));
    }

    pub(in crate::gl) fn bare_texture(&self, target: u32) -> Result<TextureObject> {
        // SAFETY: takes no pointer.
        let texture = TextureObject { target, name: created(unsafe { self.raw.create_texture() })?.0.get() };
        self.edit_texture(texture, None);
        Ok(texture)
    }

    /// A mipmapped 2D texture from RGBA bytes, or an array of them if `layers` is given.
    pub fn image_texture(
        &self,
        [width, height]: [u32; 2],
        layers: Option<u32>,
        srgb: bool,
        pixels: &[u8],
    ) -> Result<TextureObject> {
        assert_eq!(pixels.len(), width as usize * height as usize * layers.unwrap_or(1) as usize * 4);
        let texture =
            self.bare_texture(if layers.is_some() { glow::TEXTURE_2D_ARRAY } else { glow::TEXTURE_2D })?;
        let format = if srgb { glow::SRGB8_ALPHA8 } else { glow::RGBA8 } as i32;
        let (gl, data, width, height) =
            (&self.raw, PixelUnpackData::Slice(Some(pixels)), width as i32, height as i32);
        // SAFETY: the rows are tight, and the length was checked above.
        unsafe {
            match layers {
                Some(layers) => {
                    gl.tex_image_3d(
                        texture.target,
                        0,
                        format,
                        width,
                        height,
                        layers as i32,
                        0,
                        glow::RGBA,
                        glow::UNSIGNED_BYTE,
                        data,
                    );
                }
                None => gl.tex_image_2d(
                    texture.target,
                    0,
                    format,
                    width,
                    height,
                    0,
                    glow::RGBA,
                    glow::UNSIGNED_BYTE,
                    data,
                ),
            }
            gl.generate_mipmap(texture.target);
        }
        Ok(texture)
    }

    /// A texture that holds `texels` for `texelFetch`, and the base-2 logarithm of its width.
    pub fn table_texture(&self, mut texels: Vec<[u32; 4]>) -> Result<(TextureObject, u32)> {
        let (count, largest) = (texels.len().max(1), self.capabilities.texture_size);
        let width = count.isqrt().next_power_of_two().min(1 << largest.ilog2());
        let height = count.div_ceil(width);
        if height > largest {
            let cause = format!(
                "a batch's {count} morph offsets and influences exceed the driver's {largest}x{largest} texture"
            );
            return Err(Error::new(ErrorKind::Limit, cause));
        }
        texels.resize(width * height, [0; 4]);
        let texture = self.fetched_texture()?;
        let data = PixelUnpackData::Slice(Some(bytemuck::cast_slice(&texels)));
        let (internal, format) = (glow::RGBA32UI as i32, glow::RGBA_INTEGER);
        // SAFETY: the texels were padded to whole rows.
        unsafe {
            self.raw.tex_image_2d(
                texture.target,
                0,
                internal,
                width as i32,
                height as i32,
                0,
                format,
                glow::UNSIGNED_INT,
                data,
            )
        };
        Ok((texture, width.ilog2()))
    }

    /// A 2D texture that is complete without filtering or mipmaps, bound for editing.
    pub(in crate::gl) fn fetched_texture(&self) -> Result<TextureObject> {
        let texture = self.bare_texture(glow::TEXTURE_2D)?;
        for filter in [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER] {
            // SAFETY: takes no pointer.
            unsafe { self.raw.tex_parameter_i32(glow::TEXTURE_2D, filter, glow::NEAREST as i32) };
        }
        Ok(texture)
    }

    /// One of the host's textures, checked so that binding it is no GL error.
    pub fn host_texture(&self, target: u32, name: u32) -> Result<TextureObject> {
        // SAFETY: any name may be asked about.
        let exists = std::num::NonZeroU32::new(name)
            .is_none_or(|name| unsafe { self.raw.is_texture(glow::NativeTexture(name)) });
        crate::error::ensure!(exists, "this context has no texture {name}");
        Ok(TextureObject { target, name })
    }

    pub fn delete_texture(&self, texture: TextureObject) {
        if let Some(name) = std::num::NonZeroU32::new(texture.name) {
            // SAFETY: takes no pointer.
            unsafe { self.raw.delete_texture(glow::NativeTexture(name)) };
            self.forget_bindings();
        }
    }

    /// `parameters` are the magnification and minification filters and the s and t wrap modes.
    pub fn sampler(&self, parameters: [u32; 4]) -> Result<SamplerObject> {
        let names =
            [glow::TEXTURE_MAG_FILTER, glow::TEXTURE_MIN_FILTER, glow::TEXTURE_WRAP_S, glow::TEXTURE_WRAP_T];
        // SAFETY: takes no pointer.
        unsafe {
            let sampler = created(self.raw.create_sampler())?;
            names
                .iter()
                .zip(parameters)
                .for_each(|(&name, value)| self.raw.sampler_parameter_i32(sampler, name, value as i32));
            Ok(SamplerObject(sampler))
        }
    }

    pub fn delete_sampler(&self, sampler: SamplerObject) {
        // SAFETY: takes no pointer.
        unsafe { self.raw.delete_sampler(sampler.0) };
        self.forget_bindings();
    }
}
