//! Textures, with their samplers, UV transforms and images. All images are counted against the limits before any is
//! decoded.

use super::buffers::read_uri;
use super::materials::MapInfos;
use super::reader::Reader;
use super::schema::{deserialize, extension};
use crate::error::{At, Error, ErrorKind, Result, WarningKind, ensure};
use crate::import::images::EncodedImage;
use crate::model::{CompressedImage, Filter, Image, ImageData, Sampler, Texture, TextureWrap, uv_transform};
use data_url::DataUrl;
use glam::Affine2;
use gltf::json;
use gltf::json::texture::{MagFilter, MinFilter, WrappingMode};
use gltf::json::validation::Checked::{self, Valid};
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeSet;

/// The extensions that give a texture another image, from the most preferred.
const IMAGE_EXTENSIONS: [&str; 2] = ["KHR_texture_basisu", "EXT_texture_webp"];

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

        if sampler.mipmap.is_some()
            && matches!(*image.data, ImageData::Compressed(CompressedImage { level_count: 1, .. }))
        {
            let message =
                format_args!("{location}: its KTX2 image has no mip levels, so it may shimmer from afar");
            self.import.warn_ignored(message);
        }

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

    /// Decodes the images that the meshes of `nodes` show, once all their headers have passed the limits. Whatever is damaged is reported on use.
    pub fn decode_images(&mut self, nodes: &[usize]) -> Result<()> {
        if self.import.skips_images {
            return Ok(());
        }
        let document = self.document;
        let meshes: BTreeSet<usize> =
            nodes.iter().filter_map(|&node| Some(document.nodes[node].mesh?.value())).collect();
        let primitives = meshes
            .into_iter()
            .filter_map(|mesh| document.meshes.get(mesh).ok())
            .flat_map(|mesh| &mesh.primitives);
        let materials: BTreeSet<usize> =
            primitives.filter_map(|primitive| Some(primitive.material?.value())).collect();

        let mut images = BTreeSet::new();
        for material in materials {
            for info in MapInfos::of(&document.raw["materials"][material]).all() {
                images.extend(preferred_image(&document.raw, info));
            }
        }
        let (mut indices, mut opened) = (Vec::new(), Vec::new());
        for index in images {
            match self.open_image(index) {
                Err(error) if error.kind() == ErrorKind::Limit => return Err(error),
                Err(error) => _ = self.decoded_images.insert(index, Err(error)),
                Ok(image) => {
                    indices.push(index);
                    opened.push(image);
                }
            }
        }
        let decoded = EncodedImage::decode_all(
            opened,
            self.import.pool.as_deref().map(|pool| pool as _),
            &self.import.budget,
        )?;
        self.decoded_images.extend(
            indices
                .into_iter()
                .zip(decoded)
                .map(|(index, image)| (index, image.at(format_args!("images[{index}]")))),
        );
        Ok(())
    }

    /// An image, decoded on first use. One that cannot be read gives a warning; only a limit is an error.
    pub(super) fn image(&mut self, index: usize) -> Result<Option<Image>> {
        if self.import.skips_images {
            return Ok(None);
        }
        if let Some(image) = self.images.get(&index) {
            return Ok(image.clone());
        }

        let decoded = self.decoded_images.remove(&index).unwrap_or_else(|| {
            self.open_image(index)?.decode(&self.import.budget).at(format_args!("images[{index}]"))
        });
        let image = self.import.warn_on_error(WarningKind::Texture, decoded)?;
        self.images.insert(index, image.clone());
        Ok(image)
    }

    /// The bytes of an image's file.
    pub fn image_bytes(&mut self, index: usize) -> Result<Vec<u8>> {
        let image = self.document.images.get(index)?;
        match (image.buffer_view, &image.uri) {
            (Some(view), _) => self.copy_view(view.value()),
            (None, Some(uri)) => read_uri(uri, self.import),
            (None, None) => Err(Error::invalid("it has neither a uri nor a bufferView")),
        }
    }

    fn open_image(&mut self, index: usize) -> Result<EncodedImage> {
        let image = self.document.images.get(index)?;
        let file =
            image.uri.as_ref().filter(|uri| image.buffer_view.is_none() && DataUrl::process(uri).is_err());
        let named = match file {
            Some(uri) => self.import.read_image_in("", &percent_decode_str(uri).decode_utf8_lossy()),
            None => self.image_bytes(index).map(|bytes| (bytes, image.name.clone().unwrap_or_default())),
        };
        let opened =
            named.and_then(|(bytes, name)| EncodedImage::open(bytes, &name, &mut self.import.budget));
        opened.at(format_args!("images[{index}]"))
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

/// The image that is tried first for a material's reference to a texture.
fn preferred_image(root: &Value, info: &Value) -> Option<usize> {
    let texture = &root["textures"][info["index"].as_u64()? as usize];
    let extended = IMAGE_EXTENSIONS.iter().find_map(|name| texture["extensions"][name]["source"].as_u64());
    Some(extended.or(texture["source"].as_u64())? as usize)
}
