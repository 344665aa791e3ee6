//! Converts glTF's older shading model to metallic-roughness, by the relations in the conversion examples of
//! `KHR_materials_pbrSpecularGlossiness`.

use super::reader::{ConversionKey, Reader};
use super::schema::deserialize;
use crate::error::Result;
use crate::import::images::{Pixel, repack};
use crate::model::{Image, Material, Texture};
use crate::model::{linear_to_srgb, srgb_to_linear};
use glam::{Vec3, Vec4};
use serde::Deserialize;
use serde_json::Value;

/// What a surface that is no metal reflects head-on.
const DIELECTRIC_SPECULAR: f32 = 0.04;

/// Stands in for the texels of a glossiness map that cannot be read. Its factor alone would make a mirror.
const ASSUMED_MAP_GLOSSINESS: f32 = 0.4;

/// How much red, green and blue count towards the square of a colour's brightness.
const BRIGHTNESS_WEIGHTS: Vec3 = Vec3::new(0.299, 0.587, 0.114);

/// Linear values: the factors of a material, or those times its texels.
#[derive(Clone, Copy, Deserialize)]
#[serde(default)]
struct SpecularGlossiness {
    #[serde(rename = "diffuseFactor")]
    diffuse: [f32; 4],
    #[serde(rename = "specularFactor")]
    specular: [f32; 3],
    #[serde(rename = "glossinessFactor")]
    glossiness: f32,
}

impl Default for SpecularGlossiness {
    fn default() -> Self {
        Self { diffuse: [1.0; 4], specular: [1.0; 3], glossiness: 1.0 }
    }
}

/// A material's extension, unless the material has a metallic-roughness fallback. One that lacks the
/// extension's diffuse map is only a placeholder.
pub(super) fn without_fallback(material: &Value) -> Option<&Value> {
    let extension = material["extensions"].get("KHR_materials_pbrSpecularGlossiness")?;
    let fallback = &material["pbrMetallicRoughness"];
    let has_color = if extension["diffuseTexture"].is_null() {
        !fallback["baseColorFactor"].is_null() || !fallback["baseColorTexture"].is_null()
    } else {
        !fallback["baseColorTexture"].is_null()
    };
    (!has_color).then_some(extension)
}

impl Reader<'_, '_> {
    /// `material` comes with the diffuse and specular-glossiness maps in the places of their counterparts.
    pub(super) fn convert_specular_glossiness(
        &mut self,
        extension: &Value,
        material: &mut Material,
    ) -> Result<()> {
        let mut factors: SpecularGlossiness = deserialize(extension)?;
        let diffuse_map = material.base_color_map.take();
        let specular_map = material.metallic_roughness_map.take();
        if specular_map.is_none() && !extension["specularGlossinessTexture"].is_null() {
            factors.specular = [DIELECTRIC_SPECULAR; 3];
            factors.glossiness *= ASSUMED_MAP_GLOSSINESS;
        }

        // Without metal the base colour follows the diffuse colour in proportion, so that map serves as it is.
        let may_be_metal = brightness(factors.specular.into()) > DIELECTRIC_SPECULAR * 1.01;
        let varying_map = diffuse_map.as_ref().filter(|_| may_be_metal || specular_map.is_some());
        let Some(template) = varying_map.or(specular_map.as_ref()) else {
            material.base_color = factors.base_color();
            material.metallic = factors.metallic();
            material.roughness = 1.0 - factors.glossiness;
            material.base_color_map = diffuse_map;
            return Ok(());
        };

        let images = [&diffuse_map, &specular_map].map(|map| map.as_ref().map(|map| &map.image));
        let [base_color, metallic_roughness] = self.convert_images(factors, images)?;
        material.base_color = Vec4::ONE;
        material.metallic = 1.0;
        material.roughness = 1.0;
        material.base_color_map = Some(Texture { image: base_color, ..template.clone() });
        material.metallic_roughness_map = Some(Texture { image: metallic_roughness, ..template.clone() });
        Ok(())
    }

    fn convert_images(
        &mut self,
        factors: SpecularGlossiness,
        images: [Option<&Image>; 2],
    ) -> Result<[Image; 2]> {
        let specular_glossiness = Vec3::from(factors.specular).extend(factors.glossiness);
        let key = ConversionKey {
            image_addresses: images.map(|image| image.map(Image::address)),
            factor_bits: bytemuck::cast([factors.diffuse, specular_glossiness.into()]),
        };
        if let Some(converted) = self.converted_images.get(&key) {
            return Ok(converted.clone());
        }

        let to_linear: [f32; 256] = std::array::from_fn(|byte| srgb_to_linear(byte as f32 / 255.0));
        let decode = move |[red, green, blue, alpha]: Pixel| {
            Vec3::from([red, green, blue].map(|byte| to_linear[usize::from(byte)]))
                .extend(f32::from(alpha) / 255.0)
        };
        let diffuse_factor = Vec4::from(factors.diffuse);
        let at_texel = move |[diffuse, specular]: [Pixel; 2]| {
            let specular = specular_glossiness * decode(specular);
            let diffuse = diffuse_factor * decode(diffuse);
            SpecularGlossiness {
                diffuse: diffuse.into(),
                specular: specular.truncate().into(),
                glossiness: specular.w,
            }
        };

        let base_color = repack(images, &mut self.import.budget, move |texels| {
            let color = at_texel(texels).base_color();
            color.truncate().map(linear_to_srgb).extend(color.w).to_array().map(to_byte)
        })?;
        let metallic_roughness = repack(images, &mut self.import.budget, move |texels| {
            let texel = at_texel(texels);
            [1.0, 1.0 - texel.glossiness, texel.metallic(), 1.0].map(to_byte)
        })?;

        let converted = [base_color, metallic_roughness];
        self.converted_images.insert(key, converted.clone());
        Ok(converted)
    }
}

impl SpecularGlossiness {
    /// The diffuse colour as it is seen: the model takes away what the specular colour reflects.
    fn seen_diffuse(&self) -> Vec3 {
        Vec3::from_slice(&self.diffuse) * (1.0 - Vec3::from(self.specular).max_element())
    }

    /// The metalness at which one base colour gives both the diffuse and the specular brightness.
    fn metallic(&self) -> f32 {
        let specular = brightness(self.specular.into());
        if specular <= DIELECTRIC_SPECULAR {
            return 0.0;
        }

        // The larger root of a quadratic equation in the metalness.
        let square = DIELECTRIC_SPECULAR;
        let linear = brightness(self.seen_diffuse()) / (1.0 - DIELECTRIC_SPECULAR) + specular
            - 2.0 * DIELECTRIC_SPECULAR;
        let constant = DIELECTRIC_SPECULAR - specular;
        let discriminant = linear * linear - 4.0 * square * constant;
        ((discriminant.sqrt() - linear) / (2.0 * square)).clamp(0.0, 1.0)
    }

    fn base_color(&self) -> Vec4 {
        let metallic = self.metallic();
        let dielectric = 1.0 - metallic;
        let from_diffuse = self.seen_diffuse() / (1.0 - DIELECTRIC_SPECULAR) / dielectric.max(1e-6);
        let from_specular =
            (Vec3::from(self.specular) - DIELECTRIC_SPECULAR * dielectric) / metallic.max(1e-6);
        let color =
            if metallic > 0.0 { from_diffuse.lerp(from_specular, metallic * metallic) } else { from_diffuse };
        color.clamp(Vec3::ZERO, Vec3::ONE).extend(self.diffuse[3])
    }
}

fn brightness(color: Vec3) -> f32 {
    BRIGHTNESS_WEIGHTS.dot(color * color).sqrt()
}

fn to_byte(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}
