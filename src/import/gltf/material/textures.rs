//! Textures, with their images, samplers and UV transforms.

use crate::error::{At, Error, Result, WarningKind, ensure};
use crate::import::gltf::data::buffers::read_uri;
use crate::import::gltf::document::ABSENT_INDEX;
use crate::import::gltf::reader::Reader;
use crate::import::gltf::schema::{deserialize, extension, item};
use crate::import::images;
use crate::model::{Filter, Image, Sampler, Texture, TextureWrap};
use glam::{Affine2, Vec2};
use gltf::json;
use gltf::json::texture::{MagFilter, MinFilter, WrappingMode};
use gltf::json::validation::Checked::{self, Valid};
use serde::Deserialize;
use serde_json::Value;

/// A material's reference to a texture.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TextureInfo {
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
        let scale = self.scale.map_or(Vec2::ONE, Vec2::from);
        // The angle is counter-clockwise in an image whose v axis points down.
        Affine2::from_scale_angle_translation(scale, -self.rotation, self.offset.into())
    }
}

impl Reader<'_, '_> {
    /// The texture that a material refers to; `None` if `raw_info` is null or the image cannot be read.
    pub(super) fn read_texture(&mut self, raw_info: &Value) -> Result<Option<Texture>> {
        let Some(info) = deserialize::<Option<TextureInfo>>(raw_info)? else { return Ok(None) };
        let root = &self.document.root;
        let texture = item(&root.textures, info.index, "textures")?;

        let sampler = match texture.sampler {
            Some(index) => read_sampler(item(&root.samplers, index.value(), "samplers")?),
            None => Sampler::default(),
        };

        let raw_texture = &self.document.raw["textures"][info.index];
        let Some(image) = self.texture_image(texture, raw_texture)? else { return Ok(None) };

        let transform: TextureTransform = extension(raw_info, "KHR_texture_transform")?.unwrap_or_default();
        let uv_set = transform.tex_coord.unwrap_or(info.tex_coord) as usize;
        Ok(Some(Texture { image, sampler, uv_set, transform: transform.to_affine() }))
    }

    /// A texture's WebP image if it has one that decodes, and otherwise its ordinary one.
    fn texture_image(&mut self, texture: &json::Texture, raw: &Value) -> Result<Option<Image>> {
        let source = texture.source.value();
        let webp_source: Option<usize> = deserialize(&raw["extensions"]["EXT_texture_webp"]["source"])?;

        if let Some(webp_source) = webp_source {
            let webp = self.image(webp_source)?;
            if webp.is_some() || source == ABSENT_INDEX {
                return Ok(webp);
            }
        }
        self.image(source)
    }

    /// An image, decoded on first use. One that cannot be read gives a warning; only a limit is an error.
    fn image(&mut self, index: usize) -> Result<Option<Image>> {
        if let Some(image) = self.images.get(&index) {
            return Ok(image.clone());
        }

        let image = self.read_image(index);
        let image = self.import.warn_on_error(WarningKind::Texture, image)?;
        self.images.insert(index, image.clone());
        Ok(image)
    }

    fn read_image(&mut self, index: usize) -> Result<Image> {
        ensure!(index != ABSENT_INDEX, "a texture has no PNG, JPEG or WebP image");
        let image = item(&self.document.root.images, index, "images")?;

        let location = format_args!("images[{index}]");
        let bytes = self.encoded_bytes(image).at(location)?;
        images::decode(&bytes, &mut self.import.budget).at(location)
    }

    fn encoded_bytes(&mut self, image: &json::Image) -> Result<Vec<u8>> {
        if let Some(view) = image.buffer_view {
            self.copy_view(view.value())
        } else if let Some(uri) = &image.uri {
            read_uri(uri, self.import)
        } else {
            Err(Error::invalid("it has neither a uri nor a bufferView"))
        }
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
