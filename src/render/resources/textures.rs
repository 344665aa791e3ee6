//! The GPU copies of images, and binding a material's maps.

use crate::error::Result;
use crate::gl::{Gl, SamplerObject, TextureObject};
use crate::model::{Filter, Image, ImageData, Material, Sampler, TextureWrap};
use foldhash::HashMap;
use image::RgbaImage;
use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Weak};

struct GpuImage {
    source: Weak<ImageData>,
    texture: TextureObject,
    bytes: usize,
}

#[derive(Default)]
pub(crate) struct Textures {
    /// By the image's address and whether it is read as sRGB.
    images: HashMap<(usize, bool), GpuImage>,
    samplers: HashMap<Sampler, SamplerObject>,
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
        for (unit, (map, srgb)) in
            material.maps().into_iter().enumerate().rev().filter(|&(unit, _)| used[unit])
        {
            let (texture, sampler) = match (map, self.white) {
                (Some(map), _) => {
                    self.get(gl, array.filter(|_| unit == 0).unwrap_or(&map.image), map.sampler, srgb)?
                }
                (None, Some(white)) => (white, None),
                (None, None) => (*self.white.insert(gl.image_texture([1, 1], None, false, &[255; 4])?), None),
            };
            gl.bind_texture(unit as u32, texture, sampler);
        }
        Ok(())
    }

    fn get(
        &mut self,
        gl: &Gl,
        Image(source): &Image,
        sampler: Sampler,
        srgb: bool,
    ) -> Result<(TextureObject, Option<SamplerObject>)> {
        let layers = match &**source {
            &ImageData::Gl(name) => return Ok((gl.host_texture(glow::TEXTURE_2D, name)?, None)),
            ImageData::Pixels(_) => None,
            ImageData::Layers(layers) => Some(layers),
        };
        let image = match self.images.entry((Arc::as_ptr(source) as usize, srgb)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let images =
                    layers.map_or(vec![source], |layers| layers.iter().map(|layer| &layer.0).collect());
                let shrunk = images.into_iter().filter_map(|image| match &**image {
                    ImageData::Pixels(pixels) => Some(shrunk_to(pixels, gl.capabilities.texture_size as u32)),
                    _ => None,
                });
                let shrunk: Vec<_> = shrunk.collect();
                let pixels: Cow<[u8]> = match &shrunk[..] {
                    [only] => only.as_raw().into(),
                    all => Vec::from_iter(all.iter().map(|layer| layer.as_raw().as_slice())).concat().into(),
                };
                let texture = gl.image_texture(
                    shrunk[0].dimensions().into(),
                    layers.map(|_| shrunk.len() as u32),
                    srgb,
                    &pixels,
                )?;
                entry.insert(GpuImage {
                    source: Arc::downgrade(source),
                    texture,
                    bytes: pixels.len() * 4 / 3,
                })
            }
        };
        let sampler = match self.samplers.entry(sampler) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => *entry.insert(gl.sampler(parameters(sampler))?),
        };
        Ok((image.texture, Some(sampler)))
    }

    pub fn bytes(&self) -> usize {
        self.images.values().map(|image| image.bytes).sum()
    }

    pub fn release(&mut self, gl: &Gl, unwanted: impl Fn(&Weak<ImageData>) -> bool) {
        self.images
            .extract_if(|_, image| unwanted(&image.source))
            .for_each(|(_, image)| gl.delete_texture(image.texture));
    }

    pub fn destroy(mut self, gl: &Gl) {
        self.release(gl, |_| true);
        self.samplers.into_values().for_each(|sampler| gl.delete_sampler(sampler));
        self.white.inspect(|&white| gl.delete_texture(white));
    }
}

/// An image that is larger than the driver allows is scaled down instead of refused.
fn shrunk_to(pixels: &RgbaImage, largest: u32) -> Cow<'_, RgbaImage> {
    let (width, height) = pixels.dimensions();
    if width.max(height) <= largest {
        return Cow::Borrowed(pixels);
    }
    Cow::Owned(image::imageops::thumbnail(pixels, width.min(largest), height.min(largest)))
}

fn parameters(sampler: Sampler) -> [u32; 4] {
    let filter = |texels, levels| match (texels, levels) {
        (Filter::Nearest, None) => glow::NEAREST,
        (Filter::Linear, None) => glow::LINEAR,
        (Filter::Nearest, Some(Filter::Nearest)) => glow::NEAREST_MIPMAP_NEAREST,
        (Filter::Linear, Some(Filter::Nearest)) => glow::LINEAR_MIPMAP_NEAREST,
        (Filter::Nearest, Some(Filter::Linear)) => glow::NEAREST_MIPMAP_LINEAR,
        (Filter::Linear, Some(Filter::Linear)) => glow::LINEAR_MIPMAP_LINEAR,
    };
    let [s, t] = sampler.wrap.map(|wrap| match wrap {
        TextureWrap::Repeat => glow::REPEAT,
        TextureWrap::Mirror => glow::MIRRORED_REPEAT,
        TextureWrap::Clamp => glow::CLAMP_TO_EDGE,
    });
    [filter(sampler.magnify, None), filter(sampler.minify, sampler.mipmap), s, t]
}
