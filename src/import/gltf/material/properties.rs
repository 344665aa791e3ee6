//! Materials, textures and images, each read when first used.

use crate::error::{At, ensure};
use crate::import::gltf::data::buffers::read_uri;
use crate::import::gltf::document::{ABSENT, extension, parse};
use crate::import::gltf::{Reader, item, known};
use crate::import::images;
use crate::{
    AlphaMode, Error, ErrorKind, Filter, Image, Material, MaterialId, Result, Sampler, Texture, TextureWrap,
    WarningKind,
};
use foldhash::HashMap;
use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::json::texture::{MagFilter, MinFilter, WrappingMode};
use gltf::json::validation::Checked::Valid;
use serde::Deserialize;
use serde_json::Value;

const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";

/// The file's UV set in each of a mesh's two, where a map uses one.
pub(in crate::import::gltf) type UvSets = [Option<usize>; 2];

#[derive(Default)]
pub(in crate::import::gltf) struct Materials {
    made: HashMap<Option<usize>, (MaterialId, UvSets)>,
    images: HashMap<usize, Option<Image>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TextureInfo {
    index: usize,
    #[serde(default)]
    tex_coord: u32,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TextureTransform {
    offset: [f32; 2],
    rotation: f32,
    scale: Option<[f32; 2]>,
    tex_coord: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SpecularGlossiness {
    diffuse_factor: Option<[f32; 4]>,
    glossiness_factor: Option<f32>,
    specular_glossiness_texture: Option<TextureInfo>,
}

impl Reader<'_, '_> {
    /// A material, and which of a mesh's UV sets it reads as its two.
    pub(in crate::import::gltf) fn material(
        &mut self,
        index: Option<usize>,
        cache: &mut Materials,
    ) -> Result<(MaterialId, UvSets)> {
        if let Some(&made) = cache.made.get(&index) {
            return Ok(made);
        }
        let (name, (material, uv_sets)) = match index {
            None => ("", (Material { metallic: 1.0, ..Material::default() }, [None; 2])),
            Some(index) => {
                let name =
                    item(&self.document.root.materials, index, "materials")?.name.as_deref().unwrap_or("");
                (name, self.read_material(index, cache).at(format_args!("materials[{index}]"))?)
            }
        };
        let made = (self.import.builder.add_material(name, material)?, uv_sets);
        cache.made.insert(index, made);
        Ok(made)
    }

    fn read_material(&mut self, index: usize, cache: &mut Materials) -> Result<(Material, UvSets)> {
        let (source, raw) = (&self.document.root.materials[index], &self.document.raw["materials"][index]);
        let (pbr, extensions) = (&source.pbr_metallic_roughness, &raw["extensions"]);
        let strength: Option<f32> =
            parse(&extensions["KHR_materials_emissive_strength"]["emissiveStrength"])?;
        let mut material = Material {
            metallic: pbr.metallic_factor.0,
            roughness: pbr.roughness_factor.0,
            emissive: Vec3::from(source.emissive_factor.0) * strength.unwrap_or(1.0),
            normal_scale: source.normal_texture.as_ref().map_or(1.0, |map| map.scale),
            occlusion_strength: source.occlusion_texture.as_ref().map_or(1.0, |map| map.strength.0),
            alpha_mode: match known(source.alpha_mode, "alphaMode")? {
                gltf::json::material::AlphaMode::Opaque => AlphaMode::Opaque,
                gltf::json::material::AlphaMode::Mask => {
                    AlphaMode::Mask(source.alpha_cutoff.map_or(0.5, |at| at.0))
                }
                gltf::json::material::AlphaMode::Blend => AlphaMode::Blend,
            },
            double_sided: source.double_sided,
            unlit: extensions["KHR_materials_unlit"].is_object(),
            ..Material::from_color(pbr.base_color_factor.0.into())
        };
        let mut base_color = &raw["pbrMetallicRoughness"]["baseColorTexture"];
        let mut metallic_roughness = &raw["pbrMetallicRoughness"]["metallicRoughnessTexture"];
        if let Some(older) = extension::<SpecularGlossiness>(raw, SPECULAR_GLOSSINESS)? {
            // A glossiness map is not read, and its factor alone would make everything a mirror.
            let mapped = if older.specular_glossiness_texture.is_some() { 0.4 } else { 1.0 };
            material.base_color = older.diffuse_factor.map_or(Vec4::ONE, Vec4::from);
            (material.metallic, material.roughness) =
                (0.0, 1.0 - mapped * older.glossiness_factor.unwrap_or(1.0));
            (base_color, metallic_roughness) =
                (&extensions[SPECULAR_GLOSSINESS]["diffuseTexture"], &Value::Null);
        }
        let mut maps = [
            (&mut material.base_color_map, base_color),
            (&mut material.normal_map, &raw["normalTexture"]),
            (&mut material.metallic_roughness_map, metallic_roughness),
            (&mut material.emissive_map, &raw["emissiveTexture"]),
            (&mut material.occlusion_map, &raw["occlusionTexture"]),
        ];
        for (map, info) in &mut maps {
            **map = self.texture(info, cache)?;
        }
        let [_, _, lost_metal, lost_emission, _] =
            maps.each_ref().map(|(map, info)| map.is_none() && !info.is_null());
        let uv_sets = self.choose_uv_sets(index, maps.map(|(map, _)| map));
        // These factors are usually 1, and leave it to their maps to say where they apply.
        material.metallic *= f32::from(!lost_metal);
        material.emissive *= f32::from(!lost_emission);
        Ok((material, uv_sets))
    }

    /// Fits whichever UV sets the maps use into two, keeping 0 and 1 in place where they are used.
    fn choose_uv_sets(&mut self, material: usize, maps: [&mut Option<Texture>; 5]) -> UvSets {
        let uses =
            |set| maps.iter().any(|map| map.as_ref().is_some_and(|map| map.uv_set == set)).then_some(set);
        let mut slots = [uses(0), uses(1)];
        for map in maps {
            let Some(set) = map.as_ref().map(|map| map.uv_set) else { continue };
            let slot =
                slots.iter().position(|&slot| slot == Some(set)).or(slots.iter().position(Option::is_none));
            *map = map.take().zip(slot).map(|(map, uv_set)| Texture { uv_set, ..map });
            match slot {
                Some(slot) => slots[slot] = Some(set),
                None => {
                    let message = format!(
                        "materials[{material}]: a map on a third UV set, TEXCOORD_{set}, is left out"
                    );
                    self.import.builder.warn(WarningKind::Ignored, message);
                }
            }
        }
        slots
    }

    fn texture(&mut self, raw: &Value, cache: &mut Materials) -> Result<Option<Texture>> {
        let Some(info) = parse::<Option<TextureInfo>>(raw)? else { return Ok(None) };
        let root = &self.document.root;
        let texture = item(&root.textures, info.index, "textures")?;
        let sampler =
            texture.sampler.map(|index| item(&root.samplers, index.value(), "samplers")).transpose()?;
        let webp = &self.document.raw["textures"][info.index]["extensions"]["EXT_texture_webp"]["source"];
        let mut image = parse::<Option<usize>>(webp)?.map_or(Ok(None), |webp| self.image(webp, cache))?;
        if image.is_none() && (webp.is_null() || texture.source.value() != ABSENT) {
            image = self.image(texture.source.value(), cache)?;
        }
        let Some(image) = image else { return Ok(None) };
        let moved: TextureTransform = extension(raw, "KHR_texture_transform")?.unwrap_or_default();
        let scale = moved.scale.map_or(Vec2::ONE, Vec2::from);
        Ok(Some(Texture {
            image,
            sampler: sampler.map(read_sampler).unwrap_or_default(),
            uv_set: moved.tex_coord.unwrap_or(info.tex_coord) as usize,
            // The angle is counter-clockwise in an image whose v axis points down.
            transform: Affine2::from_scale_angle_translation(scale, -moved.rotation, moved.offset.into()),
        }))
    }

    /// An image, or a warning in its place. Only a limit is an error.
    fn image(&mut self, index: usize, cache: &mut Materials) -> Result<Option<Image>> {
        if let Some(image) = cache.images.get(&index) {
            return Ok(image.clone());
        }
        let image = match self.decode_image(index) {
            Ok(image) => Some(image),
            Err(error) if error.kind() == ErrorKind::Limit => return Err(error),
            Err(error) => {
                self.import.builder.warn(WarningKind::Texture, error);
                None
            }
        };
        cache.images.insert(index, image.clone());
        Ok(image)
    }

    fn decode_image(&mut self, index: usize) -> Result<Image> {
        ensure!(index != ABSENT, "a texture has no PNG, JPEG or WebP image");
        let image = item(&self.document.root.images, index, "images")?;
        let bytes = match (image.buffer_view, &image.uri) {
            (Some(view), _) => self.copy_view(view.value()),
            (None, Some(uri)) => read_uri(uri, self.import),
            (None, None) => Err(Error::invalid("it has neither a uri nor a bufferView")),
        };
        bytes
            .and_then(|bytes| images::decode(&bytes, &mut self.import.budget))
            .at(format_args!("images[{index}]"))
    }
}

fn read_sampler(sampler: &gltf::json::texture::Sampler) -> Sampler {
    use Filter::{Linear, Nearest};
    let (minify, mipmap) = match sampler.min_filter {
        Some(Valid(MinFilter::Nearest)) => (Nearest, None),
        Some(Valid(MinFilter::Linear)) => (Linear, None),
        Some(Valid(MinFilter::NearestMipmapNearest)) => (Nearest, Some(Nearest)),
        Some(Valid(MinFilter::LinearMipmapNearest)) => (Linear, Some(Nearest)),
        Some(Valid(MinFilter::NearestMipmapLinear)) => (Nearest, Some(Linear)),
        _ => (Linear, Some(Linear)),
    };
    let wrap = [sampler.wrap_s, sampler.wrap_t].map(|wrap| match wrap {
        Valid(WrappingMode::ClampToEdge) => TextureWrap::Clamp,
        Valid(WrappingMode::MirroredRepeat) => TextureWrap::Mirror,
        _ => TextureWrap::Repeat,
    });
    let magnify = if sampler.mag_filter == Some(Valid(MagFilter::Nearest)) { Nearest } else { Linear };
    Sampler { magnify, minify, mipmap, wrap }
}
