//! A material's factors and maps. Whatever is wrong with them is a warning.

use super::specular_glossiness;
use super::uv_sets::assign_uv_slots;
use crate::error::{At, Result, WarningKind};
use crate::import::gltf::reader::{DecodedMaterial, Reader, UvSets};
use crate::import::gltf::schema::{deserialize, enum_value};
use crate::model::{AlphaMode, Material};
use glam::Vec3;
use gltf::json;
use serde_json::Value;

const DEFAULT_ALPHA_CUTOFF: f32 = 0.5;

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
    pub(super) fn decoded_material(&mut self, index: Option<usize>) -> Result<DecodedMaterial> {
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

        self.read_layers(raw, &location, &mut material)?;
        self.read_toon(raw, &location, &mut material)?;
        self.read_legacy_toon(index, &mut material)?;

        let assignment = assign_uv_slots(&mut material);
        for set in assignment.dropped_sets {
            let message = format!("{location}: a map on a third UV set, TEXCOORD_{set}, is left out");
            self.import.builder.warn(WarningKind::Ignored, message);
        }

        // These factors are usually 1, and leave it to their maps to say where they apply. So a map that
        // is left out counts as black.
        if material.metallic_roughness_map.is_none() && !maps.metallic_roughness.is_null() {
            material.metallic = 0.0;
        }
        if material.emissive_map.is_none() && !maps.emissive.is_null() {
            material.emissive = Vec3::ZERO;
        }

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
}

fn read_alpha_mode(material: &json::Material) -> Result<AlphaMode> {
    let cutoff = material.alpha_cutoff.map_or(DEFAULT_ALPHA_CUTOFF, |cutoff| cutoff.0);
    Ok(match enum_value(material.alpha_mode, "alphaMode")? {
        json::material::AlphaMode::Opaque => AlphaMode::Opaque,
        json::material::AlphaMode::Mask => AlphaMode::Mask(cutoff),
        json::material::AlphaMode::Blend => AlphaMode::Blend,
    })
}
