//! Textures, with their samplers and UV transforms.

use super::images::IMAGE_EXTENSIONS;
use crate::error::{At, Result, WarningKind, ensure};
use crate::import::gltf::reader::Reader;
use crate::import::gltf::schema::{deserialize, extension};
use crate::model::{Filter, Image, Sampler, Texture, TextureWrap, uv_transform};
use glam::Affine2;
use gltf::json;
use gltf::json::texture::{MagFilter, MinFilter, WrappingMode};
use gltf::json::validation::Checked::{self, Valid};
use serde::Deserialize;
use serde_json::Value;

/// A material's reference to a texture.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TextureInfo {
    index: usize,
    #[serde(default)]
    tex_coord: u32,
}

/// `KHR_texture_transform`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TextureTransform {
    offset: [f32; 2],
    rotation: f32,
    scale: Option<[f32; 2]>,
    tex_coord: Option<u32>,
}

impl TextureTransform {
    fn to_affine(&self) -> Affine2 {
        let [offset_u, offset_v] = self.offset;
        let [scale_u, scale_v] = self.scale.unwrap_or([1.0; 2]);
        uv_transform([offset_u, offset_v, scale_u, scale_v, self.rotation])
    }
}

impl Reader<'_, '_> {
    /// The texture that the material at `location` refers to. It is `None` if `raw_info` is null, and with a
    /// warning if it cannot be read.
    pub(super) fn read_texture(&mut self, raw_info: &Value, location: &str) -> Result<Option<Texture>> {
        let texture = self.read_texture_or_fail(raw_info).at(location);
        Ok(self.import.warn_on_error(WarningKind::Texture, texture)?.flatten())
    }

    fn read_texture_or_fail(&mut self, raw_info: &Value) -> Result<Option<Texture>> {
        let Some(info) = deserialize::<Option<TextureInfo>>(raw_info)? else { return Ok(None) };
        let document = self.document;
        let texture = document.textures.get(info.index)?;
        let location = format_args!("textures[{}]", info.index);

        let sampler = texture.sampler.map(|index| document.samplers.get(index)).transpose().at(location);
        let sampler = self.import.warn_on_error(WarningKind::Ignored, sampler)?.flatten();
        let sampler = sampler.map_or_else(Sampler::default, read_sampler);

        let raw_texture = &document.raw["textures"][info.index];
        let Some(image) = self.texture_image(texture.source, raw_texture).at(location)? else {
            return Ok(None);
        };

        let transform: TextureTransform = extension(raw_info, "KHR_texture_transform")?.unwrap_or_default();
        let uv_set = transform.tex_coord.unwrap_or(info.tex_coord) as usize;
        Ok(Some(Texture { image, sampler, uv_set, transform: transform.to_affine() }))
    }

    /// The first of a texture's KTX2, WebP and ordinary images that decodes.
    fn texture_image(&mut self, source: Option<usize>, raw: &Value) -> Result<Option<Image>> {
        let mut sources = Vec::new();
        for name in IMAGE_EXTENSIONS {
            sources.extend(deserialize::<Option<usize>>(&raw["extensions"][name]["source"]).at(name)?);
        }
        sources.extend(source);
        ensure!(!sources.is_empty(), "it has no PNG, JPEG, WebP or KTX2 image");

        for source in sources {
            if let Some(image) = self.image(source)? {
                return Ok(Some(image));
            }
        }
        Ok(None)
    }
}

/// What is missing or unknown is read as trilinear filtering and repetition.
fn read_sampler(sampler: &json::texture::Sampler) -> Sampler {
    use Filter::{Linear, Nearest};

    let magnify = match sampler.mag_filter {
        Some(Valid(MagFilter::Nearest)) => Nearest,
        _ => Linear,
    };
    let (minify, mipmap) = match sampler.min_filter {
        Some(Valid(MinFilter::Nearest)) => (Nearest, None),
        Some(Valid(MinFilter::Linear)) => (Linear, None),
        Some(Valid(MinFilter::NearestMipmapNearest)) => (Nearest, Some(Nearest)),
        Some(Valid(MinFilter::LinearMipmapNearest)) => (Linear, Some(Nearest)),
        Some(Valid(MinFilter::NearestMipmapLinear)) => (Nearest, Some(Linear)),
        _ => (Linear, Some(Linear)),
    };
    let wrap = [read_wrap(sampler.wrap_s), read_wrap(sampler.wrap_t)];
    Sampler { magnify, minify, mipmap, wrap }
}

fn read_wrap(mode: Checked<WrappingMode>) -> TextureWrap {
    match mode {
        Valid(WrappingMode::ClampToEdge) => TextureWrap::Clamp,
        Valid(WrappingMode::MirroredRepeat) => TextureWrap::Mirror,
        _ => TextureWrap::Repeat,
    }
}
