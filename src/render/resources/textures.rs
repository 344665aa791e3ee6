//! The GPU copies of images, and binding a material's maps.

use crate::error::{Error, Result};
use crate::gl::{Gl, MipLevels, RgbaPixels, SamplerObject, SamplerParameters, TextureObject};
use crate::model::{CompressedImage, Filter, Image, ImageData, Material, MaterialMap, Sampler, TextureWrap};
use foldhash::HashMap;
use image::RgbaImage;
use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Weak};

const BASE_COLOR_UNIT: u32 = 0;

const WHITE: [u8; 4] = [255; 4];

/// An image that is read both as sRGB and as linear values has two copies.
#[derive(PartialEq, Eq, Hash)]
struct ImageKey {
    /// The image's address, which the weak reference keeps from being used again.
    address: usize,
    srgb: bool,
}

struct GpuImage {
    source: Weak<ImageData>,
    texture: TextureObject,
    bytes: usize,
}

/// The images that have been uploaded, and their samplers.
#[derive(Default)]
pub(crate) struct Textures {
    images: HashMap<ImageKey, GpuImage>,
    samplers: HashMap<Sampler, SamplerObject>,
    /// Stands in for each map that a material lacks.
    white: Option<TextureObject>,
}

impl Textures {
    /// Binds the maps that `used` asks for to the units from 0 on, uploading them at first use.
    /// An `array` stands in for the base-colour image.
    pub fn bind(
        &mut self,
        gl: &Gl,
        material: &Material,
        array: Option<&Image>,
        used: [bool; 5],
    ) -> Result<()> {
        // Uploading goes through unit 0, so that one is bound last.
        for (index, MaterialMap { texture: map, is_srgb: srgb }) in
            material.maps().into_iter().enumerate().rev()
        {
            if !used[index] {
                continue;
            }

            let unit = index as u32;
            let Some(map) = map else {
                let white = self.white_texture(gl)?;
                gl.bind_texture(unit, white, None);
                continue;
            };

            let image = match array {
                Some(array) if unit == BASE_COLOR_UNIT => array,
                _ => &map.image,
            };
            self.bind_image(gl, unit, image, map.sampler, srgb)?;
        }
        Ok(())
    }

    /// The GPU memory of all the images.
    pub fn bytes(&self) -> usize {
        self.images.values().map(|image| image.bytes).sum()
    }

    pub fn release_image(&mut self, gl: &Gl, image: &Image) {
        for srgb in [false, true] {
            if let Some(copy) = self.images.remove(&ImageKey { address: image.address(), srgb }) {
                gl.delete_texture(copy.texture);
            }
        }
    }

    /// Deletes the copies of the images that `unwanted` picks.
    pub fn release(&mut self, gl: &Gl, unwanted: impl Fn(&Weak<ImageData>) -> bool) {
        for (_, image) in self.images.extract_if(|_, image| unwanted(&image.source)) {
            gl.delete_texture(image.texture);
        }
    }

    pub fn destroy(mut self, gl: &Gl) {
        self.release(gl, |_| true);
        for sampler in self.samplers.into_values() {
            gl.delete_sampler(sampler);
        }
        if let Some(white) = self.white {
            gl.delete_texture(white);
        }
    }

    /// Uploads the image at its first use, which disturbs unit 0.
    pub fn bind_image(
        &mut self,
        gl: &Gl,
        unit: u32,
        image: &Image,
        sampler: Sampler,
        srgb: bool,
    ) -> Result<()> {
        let source = &image.data;

        // The host's textures keep their own filtering and wrapping.
        if let ImageData::Gl(name) = **source {
            let texture = gl.host_texture(glow::TEXTURE_2D, name)?;
            gl.bind_texture(unit, texture, None);
            return Ok(());
        }

        let texture = self.texture(gl, source, srgb)?;
        let sampler = self.sampler(gl, sampler)?;
        gl.bind_texture(unit, texture, Some(sampler));
        Ok(())
    }

    /// Returns whether there was anything to do.
    pub fn upload(&mut self, gl: &Gl, image: &Image, srgb: bool) -> Result<bool> {
        let is_new = !matches!(*image.data, ImageData::Gl(_))
            && !self.images.contains_key(&ImageKey { address: image.address(), srgb });
        if is_new {
            self.texture(gl, &image.data, srgb)?;
        }
        Ok(is_new)
    }

    /// An image's GPU copy, uploaded if this is its first use.
    fn texture(&mut self, gl: &Gl, source: &Arc<ImageData>, srgb: bool) -> Result<TextureObject> {
        let key = ImageKey { address: Arc::as_ptr(source) as usize, srgb };
        let image = match self.images.entry(key) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let image = GpuImage::upload(gl, source, srgb)?;
                for pixels in source.planes() {
                    pixels.note_upload();
                }
                entry.insert(image)
            }
        };
        Ok(image.texture)
    }

    fn sampler(&mut self, gl: &Gl, sampler: Sampler) -> Result<SamplerObject> {
        if let Some(&object) = self.samplers.get(&sampler) {
            return Ok(object);
        }

        let object = gl.sampler(&sampler_parameters(sampler))?;
        self.samplers.insert(sampler, object);
        Ok(object)
    }

    fn white_texture(&mut self, gl: &Gl) -> Result<TextureObject> {
        if let Some(white) = self.white {
            return Ok(white);
        }

        let white = gl.solid_texture(WHITE)?;
        self.white = Some(white);
        Ok(white)
    }
}

impl GpuImage {
    /// `source` must hold pixels, or an array of images that are all of one size.
    fn upload(gl: &Gl, source: &Arc<ImageData>, srgb: bool) -> Result<Self> {
        let largest_side = gl.capabilities.texture_size as u32;
        if let ImageData::Radiance { width, levels } = &**source {
            // Drivers pad three half floats to four.
            let bytes = levels.iter().map(|level| level.len() * 4 * size_of::<u16>()).sum();
            return Ok(Self {
                source: Arc::downgrade(source),
                texture: gl.radiance_texture(*width, levels)?,
                bytes,
            });
        }
        if let ImageData::Compressed(image) = &**source
            && let Some(levels) = transcode(gl, image, srgb)?
        {
            let texture = gl.texture_from_levels(&levels)?;
            let bytes = levels.levels.iter().map(Vec::len).sum();
            return Ok(Self { source: Arc::downgrade(source), texture, bytes });
        }

        let planes: Vec<Arc<RgbaImage>> = source
            .planes()
            .map(|pixels| pixels.get().ok_or_else(|| Error::invalid("an image cannot be decoded again")))
            .collect::<Result<_>>()?;
        let images: Vec<Cow<RgbaImage>> =
            planes.iter().map(|pixels| shrink_to_fit(pixels, largest_side)).collect();

        let (width, height) = images[0].dimensions();
        let is_array = matches!(**source, ImageData::Array(_));
        let bytes = concatenate(&images);
        let texture = gl.image_texture(&RgbaPixels {
            width,
            height,
            array_length: is_array.then_some(images.len() as u32),
            srgb,
            bytes: &bytes,
        })?;

        let bytes_with_mipmaps = bytes.len() * 4 / 3;
        Ok(Self { source: Arc::downgrade(source), texture, bytes: bytes_with_mipmaps })
    }
}

/// The levels that the driver has room for, in its own format; `None` if even the last is too large.
fn transcode(gl: &Gl, image: &CompressedImage, srgb: bool) -> Result<Option<MipLevels>> {
    let fits = |level: &u32| image.width.max(image.height) >> level <= gl.capabilities.texture_size as u32;
    let Some(first) = (0..image.level_count).find(fits) else { return Ok(None) };
    let width = (image.width >> first).max(1);
    let height = (image.height >> first).max(1);

    let format = gl.texel_format(width, height);
    let levels = (first..image.level_count).map(|level| image.level(level, format)).collect::<Result<_>>()?;
    Ok(Some(MipLevels { width, height, format, srgb, levels }))
}

/// An image that is larger than the driver allows is scaled down instead of refused.
fn shrink_to_fit(pixels: &RgbaImage, largest_side: u32) -> Cow<'_, RgbaImage> {
    let (width, height) = pixels.dimensions();
    if width.max(height) <= largest_side {
        return Cow::Borrowed(pixels);
    }
    Cow::Owned(image::imageops::thumbnail(pixels, width.min(largest_side), height.min(largest_side)))
}

/// The bytes of one image after another. A single image is not copied.
fn concatenate<'a>(images: &'a [Cow<RgbaImage>]) -> Cow<'a, [u8]> {
    if let [only] = images {
        return Cow::Borrowed(only.as_raw());
    }
    let slices: Vec<&[u8]> = images.iter().map(|image| image.as_raw().as_slice()).collect();
    Cow::Owned(slices.concat())
}

fn sampler_parameters(sampler: Sampler) -> SamplerParameters {
    let [wrap_s, wrap_t] = sampler.wrap.map(gl_wrap);
    SamplerParameters {
        mag_filter: gl_filter(sampler.magnify, None),
        min_filter: gl_filter(sampler.minify, sampler.mipmap),
        wrap_s,
        wrap_t,
    }
}

fn gl_filter(between_texels: Filter, between_levels: Option<Filter>) -> u32 {
    match (between_texels, between_levels) {
        (Filter::Nearest, None) => glow::NEAREST,
        (Filter::Linear, None) => glow::LINEAR,
        (Filter::Nearest, Some(Filter::Nearest)) => glow::NEAREST_MIPMAP_NEAREST,
        (Filter::Linear, Some(Filter::Nearest)) => glow::LINEAR_MIPMAP_NEAREST,
        (Filter::Nearest, Some(Filter::Linear)) => glow::NEAREST_MIPMAP_LINEAR,
        (Filter::Linear, Some(Filter::Linear)) => glow::LINEAR_MIPMAP_LINEAR,
    }
}

fn gl_wrap(wrap: TextureWrap) -> u32 {
    match wrap {
        TextureWrap::Repeat => glow::REPEAT,
        TextureWrap::Mirror => glow::MIRRORED_REPEAT,
        TextureWrap::Clamp => glow::CLAMP_TO_EDGE,
    }
}
