//! A material's factors and maps.

use super::textures::TextureInfo;
use super::uv_sets::assign_uv_slots;
use crate::error::{At, Result, WarningKind};
use crate::import::gltf::reader::{ImportedMaterial, Reader, UvSets};
use crate::import::gltf::schema::{deserialize, enum_value, extension, item};
use crate::model::{AlphaMode, Material};
use glam::{Vec3, Vec4};
use gltf::json;
use serde::Deserialize;
use serde_json::Value;

const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";

/// Stands in for the texels of a glossiness map. The map is not read, and its factor alone would make
/// everything a mirror.
const ASSUMED_MAP_GLOSSINESS: f32 = 0.4;

const DEFAULT_ALPHA_CUTOFF: f32 = 0.5;

/// glTF's older shading model, which is approximated by a material that is no metal.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SpecularGlossiness {
    diffuse_factor: Option<[f32; 4]>,
    glossiness_factor: Option<f32>,
    specular_glossiness_texture: Option<TextureInfo>,
}

impl SpecularGlossiness {
    fn replace_factors(&self, material: &mut Material) {
        let mut glossiness = self.glossiness_factor.unwrap_or(1.0);
        if self.specular_glossiness_texture.is_some() {
            glossiness *= ASSUMED_MAP_GLOSSINESS;
        }

        material.base_color = self.diffuse_factor.map_or(Vec4::ONE, Vec4::from);
        material.metallic = 0.0;
        material.roughness = 1.0 - glossiness;
    }
}

/// The JSON of each of a material's maps; null where it has none.
struct MapInfos<'a> {
    base_color: &'a Value,
    normal: &'a Value,
    metallic_roughness: &'a Value,
    emissive: &'a Value,
    occlusion: &'a Value,
}

impl<'a> MapInfos<'a> {
    fn of(material: &'a Value) -> Self {
        let pbr = &material["pbrMetallicRoughness"];
        Self {
            base_color: &pbr["baseColorTexture"],
            normal: &material["normalTexture"],
            metallic_roughness: &pbr["metallicRoughnessTexture"],
            emissive: &material["emissiveTexture"],
            occlusion: &material["occlusionTexture"],
        }
    }
}

impl Reader<'_, '_> {
    /// A material of the file, or glTF's default for `None`. It is added to the model on first use.
    pub fn material(&mut self, index: Option<usize>) -> Result<ImportedMaterial> {
        if let Some(&material) = self.materials.get(&index) {
            return Ok(material);
        }

        let material = match index {
            Some(index) => self.add_material(index)?,
            None => self.add_default_material()?,
        };
        self.materials.insert(index, material);
        Ok(material)
    }

    fn add_default_material(&mut self) -> Result<ImportedMaterial> {
        let material = Material { metallic: 1.0, ..Material::default() };
        let id = self.import.builder.add_material("", material)?;
        Ok(ImportedMaterial { id, uv_sets: UvSets::default() })
    }

    fn add_material(&mut self, index: usize) -> Result<ImportedMaterial> {
        let typed = item(&self.document.root.materials, index, "materials")?;
        let raw = &self.document.raw["materials"][index];
        let mut material = self.read_material(typed, raw).at(format_args!("materials[{index}]"))?;

        let assignment = assign_uv_slots(&mut material);
        for set in assignment.dropped_sets {
            let message = format!("materials[{index}]: a map on a third UV set, TEXCOORD_{set}, is left out");
            self.import.builder.warn(WarningKind::Ignored, message);
        }

        let name = typed.name.as_deref().unwrap_or("");
        let id = self.import.builder.add_material(name, material)?;
        Ok(ImportedMaterial { id, uv_sets: assignment.slots })
    }

    fn read_material(&mut self, typed: &json::Material, raw: &Value) -> Result<Material> {
        let mut material = read_factors(typed, raw)?;
        let mut maps = MapInfos::of(raw);

        if let Some(specular_glossiness) = extension::<SpecularGlossiness>(raw, SPECULAR_GLOSSINESS)? {
            specular_glossiness.replace_factors(&mut material);
            maps.base_color = &raw["extensions"][SPECULAR_GLOSSINESS]["diffuseTexture"];
            maps.metallic_roughness = &Value::Null;
        }

        self.read_maps(&maps, &mut material)?;
        Ok(material)
    }

    fn read_maps(&mut self, maps: &MapInfos, material: &mut Material) -> Result<()> {
        material.base_color_map = self.read_texture(maps.base_color)?;
        material.normal_map = self.read_texture(maps.normal)?;
        material.metallic_roughness_map = self.read_texture(maps.metallic_roughness)?;
        material.emissive_map = self.read_texture(maps.emissive)?;
        material.occlusion_map = self.read_texture(maps.occlusion)?;

        // These factors are usually 1, and leave it to their maps to say where they apply. So a map that
        // could not be read counts as black.
        if material.metallic_roughness_map.is_none() && !maps.metallic_roughness.is_null() {
            material.metallic *= 0.0;
        }
        if material.emissive_map.is_none() && !maps.emissive.is_null() {
            material.emissive *= 0.0;
        }
        Ok(())
    }
}

/// A material without its maps.
fn read_factors(typed: &json::Material, raw: &Value) -> Result<Material> {
    let pbr = &typed.pbr_metallic_roughness;
    let extensions = &raw["extensions"];
    let emissive_strength: Option<f32> =
        deserialize(&extensions["KHR_materials_emissive_strength"]["emissiveStrength"])?;

    Ok(Material {
        metallic: pbr.metallic_factor.0,
        roughness: pbr.roughness_factor.0,
        emissive: Vec3::from(typed.emissive_factor.0) * emissive_strength.unwrap_or(1.0),
        normal_scale: typed.normal_texture.as_ref().map_or(1.0, |map| map.scale),
        occlusion_strength: typed.occlusion_texture.as_ref().map_or(1.0, |map| map.strength.0),
        alpha_mode: read_alpha_mode(typed)?,
        double_sided: typed.double_sided,
        unlit: extensions["KHR_materials_unlit"].is_object(),
        ..Material::from_color(pbr.base_color_factor.0.into())
    })
}

fn read_alpha_mode(material: &json::Material) -> Result<AlphaMode> {
    let cutoff = material.alpha_cutoff.map_or(DEFAULT_ALPHA_CUTOFF, |cutoff| cutoff.0);
    Ok(match enum_value(material.alpha_mode, "alphaMode")? {
        json::material::AlphaMode::Opaque => AlphaMode::Opaque,
        json::material::AlphaMode::Mask => AlphaMode::Mask(cutoff),
        json::material::AlphaMode::Blend => AlphaMode::Blend,
    })
}
