//! Materials with their extensions, variants and UV sets, each read when first used. Whatever is wrong with them is a
//! warning. A specular, clearcoat or sheen lobe that has no effect is left out.

use super::reader::{DecodedMaterial, ImportedMaterial, MaterialKey, Reader, UvSets};
use super::schema::{array_items, deserialize, enum_value, extension, item};
use super::specular_glossiness;
use crate::error::{At, Result, WarningKind};
use crate::import::budget::BYTES_PER_MATERIAL;
use crate::import::textures::{Packing, Swizzle, stand_in_for_maps};
use crate::model::{
    AlphaMode, Clearcoat, CompressedImage, ImageData, Material, Sheen, Specular, VariedMaterial,
};
use glam::Vec3;
use gltf::json;
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;

const DEFAULT_ALPHA_CUTOFF: f32 = 0.5;
/// The share of the light that the clearest glass lets through.
const CLEAREST: f32 = 0.9;
const EXTENSION: &str = "KHR_materials_variants";

/// The JSON of each of a material's maps; null where it has none.
pub(super) struct MapInfos<'a> {
    /// The diffuse map, for a material that is converted from specular-glossiness.
    base_color: &'a Value,
    normal: &'a Value,
    /// The specular-glossiness map, for such a material.
    metallic_roughness: &'a Value,
    emissive: &'a Value,
    occlusion: &'a Value,
}

impl<'a> MapInfos<'a> {
    pub fn of(material: &'a Value) -> Self {
        let pbr = &material["pbrMetallicRoughness"];
        let (base_color, metallic_roughness) = match specular_glossiness::without_fallback(material) {
            Some(extension) => (&extension["diffuseTexture"], &extension["specularGlossinessTexture"]),
            None => (&pbr["baseColorTexture"], &pbr["metallicRoughnessTexture"]),
        };
        Self {
            base_color,
            normal: &material["normalTexture"],
            metallic_roughness,
            emissive: &material["emissiveTexture"],
            occlusion: &material["occlusionTexture"],
        }
    }

    pub fn all(&self) -> [&'a Value; 5] {
        [self.base_color, self.normal, self.metallic_roughness, self.emissive, self.occlusion]
    }
}

impl Reader<'_, '_> {
    /// A material of the file, read on first use. `None` and one that is damaged give glTF's default.
    fn decoded_material(&mut self, index: Option<usize>) -> Result<DecodedMaterial> {
        let Some(index) = index else {
            let material = Material { metallic: 1.0, ..Material::default() };
            return Ok(DecodedMaterial { index: None, material, uv_sets: UvSets::default() });
        };
        if let Some(known) = self.decoded_materials.get(&index) {
            return Ok(known.clone());
        }

        let outcome = self.read_material(index);
        let decoded = match self.import.warn_on_error(WarningKind::Material, outcome)? {
            Some(decoded) => decoded,
            None => self.decoded_material(None)?,
        };
        self.decoded_materials.insert(index, decoded.clone());
        Ok(decoded)
    }

    fn read_material(&mut self, index: usize) -> Result<DecodedMaterial> {
        let typed = self.document.materials.get(index)?;
        let raw = &self.document.raw["materials"][index];
        let location = format!("materials[{index}]");

        let mut material = self.read_factors(typed, raw, &location)?;
        let maps = MapInfos::of(raw);
        self.read_maps(&maps, &location, &mut material)?;
        if let Some(extension) = specular_glossiness::without_fallback(raw) {
            self.convert_specular_glossiness(extension, &mut material).at(&location)?;
        }

        self.read_lobes(raw, &location, &mut material)?;
        self.read_transmission(&raw["extensions"]["KHR_materials_transmission"], &location, &mut material)?;
        self.read_toon(raw, &location, &mut material)?;
        self.read_legacy_toon(index, &mut material)?;

        let coat_normals = material.clearcoat.as_mut().and_then(|coat| coat.normal_map.as_mut());
        for map in material.normal_map.iter_mut().chain(coat_normals) {
            if let ImageData::Compressed(CompressedImage { second_channel: Some(y), .. }) = *map.image.data {
                self.textures.swizzle(Swizzle::Normal { y }, map, self.import)?;
            }
        }

        let assignment = assign_uv_slots(&mut material);
        for set in assignment.dropped_sets {
            let message = format!("{location}: a map on a third UV set, TEXCOORD_{set}, is left out");
            self.import.builder.warn(WarningKind::Ignored, message);
        }

        // This factor is usually 1, and leaves it to its map to say where it applies.
        if material.metallic_roughness_map.is_none() && !maps.metallic_roughness.is_null() {
            material.metallic = 0.0;
        }
        stand_in_for_maps(&mut material, !maps.base_color.is_null(), !maps.emissive.is_null());

        material.validate().at(&location)?;
        Ok(DecodedMaterial { index: Some(index), material, uv_sets: assignment.slots })
    }

    fn read_maps(&mut self, maps: &MapInfos, location: &str, material: &mut Material) -> Result<()> {
        material.base_color_map = self.read_texture(maps.base_color, location)?;
        material.normal_map = self.read_texture(maps.normal, location)?;
        material.metallic_roughness_map = self.read_texture(maps.metallic_roughness, location)?;
        material.emissive_map = self.read_texture(maps.emissive, location)?;
        material.occlusion_map = self.read_texture(maps.occlusion, location)?;
        Ok(())
    }

    /// A material without its maps.
    fn read_factors(&mut self, typed: &json::Material, raw: &Value, location: &str) -> Result<Material> {
        let extensions = &raw["extensions"];
        let strength = deserialize(&extensions["KHR_materials_emissive_strength"]["emissiveStrength"]);
        let strength = strength.at(format_args!("{location}: emissiveStrength"));
        let strength: Option<f32> = self.import.warn_on_error(WarningKind::Ignored, strength)?.flatten();
        let multiplier = extensions["VRMC_materials_hdr_emissiveMultiplier"]["emissiveMultiplier"].as_f64();
        let strength = strength.or(multiplier.map(|multiplier| multiplier as f32));
        let alpha_mode =
            self.import.warn_on_error(WarningKind::Ignored, read_alpha_mode(typed).at(location))?;

        let pbr = &typed.pbr_metallic_roughness;
        Ok(Material {
            metallic: pbr.metallic_factor.0,
            roughness: pbr.roughness_factor.0,
            emissive: Vec3::from(typed.emissive_factor.0) * strength.unwrap_or(1.0),
            normal_scale: typed.normal_texture.as_ref().map_or(1.0, |map| map.scale),
            occlusion_strength: typed.occlusion_texture.as_ref().map_or(1.0, |map| map.strength.0),
            alpha_mode: alpha_mode.unwrap_or_default(),
            double_sided: typed.double_sided,
            unlit: extensions["KHR_materials_unlit"].is_object(),
            ..Material::from_color(pbr.base_color_factor.0.into())
        })
    }

    fn read_lobes(&mut self, raw: &Value, location: &str, material: &mut Material) -> Result<()> {
        let extensions = &raw["extensions"];
        let specular = self.read_specular(
            &extensions["KHR_materials_specular"],
            &extensions["KHR_materials_ior"],
            location,
        )?;
        material.specular = Some(specular).filter(|lobe| *lobe != Specular::default());
        material.clearcoat = self.read_clearcoat(&extensions["KHR_materials_clearcoat"], location)?;
        material.sheen = self.read_sheen(&extensions["KHR_materials_sheen"], location)?;
        Ok(())
    }

    /// Nothing is refracted: the surface blends by as much as its tint lets through, and keeps enough to show a highlight.
    fn read_transmission(&mut self, raw: &Value, location: &str, material: &mut Material) -> Result<()> {
        let factor = self.factor(raw, "transmissionFactor", 0f32, location)?.clamp(0.0, 1.0);
        let metal =
            if material.metallic_roughness_map.is_some() { 0.0 } else { material.metallic.clamp(0.0, 1.0) };
        let tint = material.base_color.truncate().max_element().clamp(0.0, 1.0).sqrt();
        let passing = CLEAREST * factor * (1.0 - metal) * tint;
        if passing <= 0.0 {
            return Ok(());
        }
        match self.read_texture(&raw["transmissionTexture"], location)? {
            Some(map) => {
                let (packing, maps) = (
                    Packing::ColorAndTransmission((255.0 * passing) as u8),
                    [material.base_color_map.take(), Some(map)],
                );
                material.base_color_map = self.textures.pack(packing, maps, self.import)?;
            }
            None => material.base_color.w *= 1.0 - passing,
        }
        material.alpha_mode = AlphaMode::Blend;
        Ok(())
    }

    fn read_specular(&mut self, raw: &Value, raw_ior: &Value, location: &str) -> Result<Specular> {
        Ok(Specular {
            ior: self.factor(raw_ior, "ior", 1.5, location)?,
            factor: self.factor(raw, "specularFactor", 1.0, location)?,
            color: self.factor(raw, "specularColorFactor", [1.0; 3], location)?.into(),
            map: self.read_texture(&raw["specularTexture"], location)?,
            color_map: self.read_texture(&raw["specularColorTexture"], location)?,
        })
    }

    fn read_clearcoat(&mut self, raw: &Value, location: &str) -> Result<Option<Clearcoat>> {
        let factor = self.factor(raw, "clearcoatFactor", 0.0, location)?;
        if factor <= 0.0 {
            return Ok(None);
        }
        Ok(Some(Clearcoat {
            factor,
            roughness: self.factor(raw, "clearcoatRoughnessFactor", 0.0, location)?,
            normal_scale: self.factor(&raw["clearcoatNormalTexture"], "scale", 1.0, location)?,
            map: self.read_texture(&raw["clearcoatTexture"], location)?,
            roughness_map: self.read_texture(&raw["clearcoatRoughnessTexture"], location)?,
            normal_map: self.read_texture(&raw["clearcoatNormalTexture"], location)?,
        }))
    }

    fn read_sheen(&mut self, raw: &Value, location: &str) -> Result<Option<Sheen>> {
        let color = Vec3::from(self.factor(raw, "sheenColorFactor", [0.0; 3], location)?);
        if color == Vec3::ZERO {
            return Ok(None);
        }
        Ok(Some(Sheen {
            color,
            roughness: self.factor(raw, "sheenRoughnessFactor", 0.0, location)?,
            color_map: self.read_texture(&raw["sheenColorTexture"], location)?,
            roughness_map: self.read_texture(&raw["sheenRoughnessTexture"], location)?,
        }))
    }

    /// A property of an extension. One that is damaged gives a warning and `default`.
    pub(super) fn factor<'v, T: Deserialize<'v>>(
        &mut self,
        raw: &'v Value,
        name: &str,
        default: T,
        location: &str,
    ) -> Result<T> {
        let value = deserialize::<Option<T>>(&raw[name]).at(format_args!("{location}: {name}"));
        Ok(self.import.warn_on_error(WarningKind::Ignored, value)?.flatten().unwrap_or(default))
    }
}

fn read_alpha_mode(material: &json::Material) -> Result<AlphaMode> {
    let cutoff = material.alpha_cutoff.map_or(DEFAULT_ALPHA_CUTOFF, |cutoff| cutoff.0);
    Ok(match enum_value(material.alpha_mode, "alphaMode")? {
        json::material::AlphaMode::Opaque => AlphaMode::Opaque,
        json::material::AlphaMode::Mask => AlphaMode::Mask(cutoff),
        json::material::AlphaMode::Blend => AlphaMode::Blend,
    })
}

#[derive(Default, Deserialize)]
struct Mappings {
    mappings: Vec<Mapping>,
}

#[derive(Deserialize)]
struct Mapping {
    material: usize,
    variants: Vec<usize>,
}

impl<'a> Reader<'a, '_> {
    pub fn name_variants(&mut self) {
        let names =
            self.variants().iter().map(|variant| variant["name"].as_str().unwrap_or("").into()).collect();
        self.import.builder.set_variant_names(names);
    }

    /// The model's material for a primitive, added on first use. Primitives share one if they look alike in every variant.
    pub fn material(
        &mut self,
        index: Option<usize>,
        primitive: &Value,
        location: &str,
    ) -> Result<ImportedMaterial> {
        let plain = self.decoded_material(index)?;
        let by_variant = self.read_mappings(primitive).at(location);
        let by_variant = self.import.warn_on_error(WarningKind::Ignored, by_variant)?.unwrap_or_default();
        let key = MaterialKey { index: plain.index, by_variant };
        if let Some(&known) = self.materials.get(&key) {
            return Ok(known);
        }

        let name = plain.index.and_then(|index| self.document.raw["materials"][index]["name"].as_str());
        let id = self.import.add_material(name.unwrap_or(""), plain.material.clone())?;
        if !key.by_variant.is_empty() {
            self.import.budget.bytes.spend_each(key.by_variant.len(), BYTES_PER_MATERIAL)?;
            let mut varied = VariedMaterial { id, plain: plain.material, by_variant: BTreeMap::new() };
            for (&variant, &index) in &key.by_variant {
                varied.by_variant.insert(variant, self.decoded_material(Some(index))?.material);
            }
            self.import.builder.add_varied_material(varied);
        }

        let imported = ImportedMaterial { id, uv_sets: plain.uv_sets };
        self.materials.insert(key, imported);
        Ok(imported)
    }

    /// The file's material for each variant that the primitive names.
    fn read_mappings(&mut self, primitive: &Value) -> Result<BTreeMap<usize, usize>> {
        let Mappings { mappings } = extension(primitive, EXTENSION)?.unwrap_or_default();
        let mut by_variant = BTreeMap::new();
        for Mapping { material, variants } in mappings {
            self.import.budget.objects.spend(variants.len())?;
            for variant in variants {
                item(self.variants(), variant, "variants").at(EXTENSION)?;
                by_variant.insert(variant, material);
            }
        }
        Ok(by_variant)
    }

    fn variants(&self) -> &'a [Value] {
        array_items(&self.document.raw["extensions"][EXTENSION]["variants"])
    }
}

struct UvAssignment {
    pub slots: UvSets,
    /// The UV set of each map that was removed for want of a slot.
    pub dropped_sets: Vec<usize>,
}

/// Changes each map's `uv_set` from the file's number to a slot. Sets 0 and 1 keep their numbers where they
/// are used, and other sets take the slots that remain.
fn assign_uv_slots(material: &mut Material) -> UvAssignment {
    // The first maps have the first claim on a free slot. Normals come before roughness, and emission before occlusion.
    let mut maps = material.slots_mut();
    maps.swap(1, 2);
    maps.swap(3, 4);

    let mut slots = UvSets::default();
    for map in &maps {
        if let Some(texture) = map
            && texture.uv_set < slots.len()
        {
            slots[texture.uv_set] = Some(texture.uv_set);
        }
    }

    let mut dropped_sets = Vec::new();
    for map in maps {
        let Some(texture) = map else { continue };
        let set = texture.uv_set;
        if let Some(slot) = find_slot(slots, set) {
            slots[slot] = Some(set);
            texture.uv_set = slot;
        } else {
            dropped_sets.push(set);
            *map = None;
        }
    }

    UvAssignment { slots, dropped_sets }
}

/// The slot that holds `set`, or else the first free one.
fn find_slot(slots: UvSets, set: usize) -> Option<usize> {
    let holding = slots.iter().position(|&held| held == Some(set));
    holding.or_else(|| slots.iter().position(Option::is_none))
}
