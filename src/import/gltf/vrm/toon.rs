//! `VRMC_materials_mtoon`, and the properties of Unity's shaders that VRM 0.x has in its place. Those come before the glTF
//! material beside them.

use super::unity::{UvTransform, linear_color};
use crate::error::{At, Result, WarningKind};
use crate::import::gltf::reader::Reader;
use crate::import::gltf::schema::deserialize;
use crate::import::textures::Swizzle;
use crate::model::{AlphaMode, Material, Outline, Texture, Toon};
use foldhash::HashMap;
use glam::{Affine2, FloatExt, Vec2, Vec3, Vec4};
use serde::Deserialize;
use serde_json::{Value, json};
use std::f32::consts::TAU;

/// The queue of a material that blends with depth and has no offset. With any offset it comes before all that do not.
const DEPTH_WRITING_QUEUE: i32 = -19;
const LARGEST_OFFSET: i32 = 9;
/// Unity's queues for transparent materials without and with depth writes.
const TRANSPARENT_QUEUE: i32 = 3000;
const LEGACY_DEPTH_WRITING_QUEUE: i32 = 2501;
/// Widths are in centimetres, or in hundredths of half the screen.
const WIDTH_UNIT: f32 = 0.01;

impl Reader<'_, '_> {
    pub fn read_toon(&mut self, raw: &Value, location: &str, material: &mut Material) -> Result<()> {
        let raw = &raw["extensions"]["VRMC_materials_mtoon"];
        if !raw.is_object() {
            return Ok(());
        }
        let at = &format!("{location}.extensions.VRMC_materials_mtoon");

        material.blends_with_depth = self.factor(raw, "transparentWithZWrite", false, at)?;
        let offset: i32 = self.factor(raw, "renderQueueOffsetNumber", 0, at)?;
        material.render_queue = if material.blends_with_depth {
            DEPTH_WRITING_QUEUE + offset.clamp(0, LARGEST_OFFSET)
        } else {
            offset.clamp(-LARGEST_OFFSET, 0)
        };

        let width = self.factor(raw, "outlineWidthFactor", 0.0, at)?;
        let outline = match self.factor(raw, "outlineWidthMode", "none", at)? {
            "worldCoordinates" => Outline::InModel(width),
            "screenCoordinates" => Outline::OnScreen { width, max_distance: f32::INFINITY },
            _ => Outline::None,
        };
        let scroll_u = self.factor(raw, "uvAnimationScrollXSpeedFactor", 0.0, at)?;
        let scroll_v = self.factor(raw, "uvAnimationScrollYSpeedFactor", 0.0, at)?;

        let plain = Toon::default();
        material.toon = Some(Toon {
            shade_color: self.factor(raw, "shadeColorFactor", plain.shade_color.to_array(), at)?.into(),
            shade_map: self.read_texture(&raw["shadeMultiplyTexture"], at)?,
            shift: self.factor(raw, "shadingShiftFactor", plain.shift, at)?,
            shift_map: self.read_texture(&raw["shadingShiftTexture"], at)?,
            shift_scale: self.factor(&raw["shadingShiftTexture"], "scale", plain.shift_scale, at)?,
            sharpness: self.factor(raw, "shadingToonyFactor", plain.sharpness, at)?,
            ambient_evenness: self.factor(raw, "giEqualizationFactor", plain.ambient_evenness, at)?,
            matcap_color: self.factor(raw, "matcapFactor", plain.matcap_color.to_array(), at)?.into(),
            matcap_map: self.read_texture(&raw["matcapTexture"], at)?,
            rim_color: self.factor(raw, "parametricRimColorFactor", plain.rim_color.to_array(), at)?.into(),
            rim_power: self.factor(raw, "parametricRimFresnelPowerFactor", plain.rim_power, at)?,
            rim_lift: self.factor(raw, "parametricRimLiftFactor", plain.rim_lift, at)?,
            rim_lighting: self.factor(raw, "rimLightingMixFactor", plain.rim_lighting, at)?,
            rim_map: self.read_texture(&raw["rimMultiplyTexture"], at)?,
            outline,
            outline_map: self.read_texture(&raw["outlineWidthMultiplyTexture"], at)?,
            outline_color: self.factor(raw, "outlineColorFactor", plain.outline_color.to_array(), at)?.into(),
            outline_lighting: self.factor(raw, "outlineLightingMixFactor", plain.outline_lighting, at)?,
            uv_scroll: Vec2::new(scroll_u, scroll_v),
            uv_spin: self.factor(raw, "uvAnimationRotationSpeedFactor", plain.uv_spin, at)?,
            uv_speed_map: self.read_texture(&raw["uvAnimationMaskTexture"], at)?,
        });
        Ok(())
    }

    /// Damaged properties leave the glTF material as it is.
    pub fn read_legacy_toon(&mut self, index: usize, material: &mut Material) -> Result<()> {
        let location = format!("extensions.VRM.materialProperties[{index}]");
        let raw = &self.document.raw["extensions"]["VRM"]["materialProperties"][index];
        let properties = deserialize::<Option<Properties>>(raw).at(&location);
        let Some(properties) = self.import.warn_on_error(WarningKind::Material, properties)?.flatten() else {
            return Ok(());
        };
        let properties = Properties { location, ..properties };

        let is_toon = properties.shader == "VRM/MToon";
        if !is_toon && !properties.shader.starts_with("VRM/Unlit") {
            return Ok(());
        }
        let mut converted = material.clone();
        properties.set_blending(&mut converted);
        converted.base_color = linear_color(properties.vector("_Color", Vec4::ONE));
        converted.base_color_map = self.legacy_map(&properties, "_MainTex")?.or(converted.base_color_map);
        if is_toon {
            self.add_legacy_toon(&properties, &mut converted)?;
        } else {
            converted.unlit = true;
        }
        if self
            .import
            .warn_on_error(WarningKind::Material, converted.validate().at(&properties.location))?
            .is_some()
        {
            *material = converted;
        }
        Ok(())
    }

    fn add_legacy_toon(&mut self, properties: &Properties, material: &mut Material) -> Result<()> {
        const CULL_BACK: f32 = 2.0;
        material.double_sided = properties.number("_CullMode", CULL_BACK) != CULL_BACK;
        material.normal_map = self.legacy_map(properties, "_BumpMap")?;
        material.normal_scale = properties.number("_BumpScale", 1.0);
        // Unity keeps colours that may exceed 1 linear.
        material.emissive = properties.vector("_EmissionColor", Vec4::ZERO).truncate();
        material.emissive_map = self.legacy_map(properties, "_EmissionMap")?;

        // The tones part between these two cosines.
        let ramp_start = properties.number("_ShadeShift", 0.0);
        let ramp_end = 1f32.lerp(ramp_start, properties.number("_ShadeToony", 0.9));
        let has_lit_outline = properties.number("_OutlineColorMode", 0.0) == 1.0;
        material.toon = Some(Toon {
            shade_color: properties.color("_ShadeColor", Vec3::new(0.97, 0.81, 0.86)),
            shade_map: self
                .legacy_map(properties, "_ShadeTexture")?
                .or_else(|| material.base_color_map.clone()),
            shift: -ramp_start.midpoint(ramp_end),
            sharpness: 1.0 - (ramp_end - ramp_start) / 2.0,
            ambient_evenness: 1.0 - properties.number("_IndirectLightIntensity", 0.1),
            matcap_map: self.legacy_map(properties, "_SphereAdd")?,
            rim_color: properties.color("_RimColor", Vec3::ZERO),
            rim_power: properties.number("_RimFresnelPower", 1.0),
            rim_lift: properties.number("_RimLift", 0.0),
            rim_lighting: properties.number("_RimLightingMix", 0.0),
            rim_map: self.legacy_map(properties, "_RimTexture")?,
            outline: properties.outline(),
            outline_map: self.legacy_mask(properties, "_OutlineWidthTexture")?,
            outline_color: properties.color("_OutlineColor", Vec3::ZERO),
            outline_lighting: if has_lit_outline {
                properties.number("_OutlineLightingMix", 1.0)
            } else {
                0.0
            },
            uv_scroll: Vec2::new(
                properties.number("_UvAnimScrollX", 0.0),
                -properties.number("_UvAnimScrollY", 0.0),
            ),
            uv_spin: TAU * properties.number("_UvAnimRotation", 0.0),
            uv_speed_map: self.legacy_mask(properties, "_UvAnimMaskTexture")?,
            ..Toon::default()
        });
        Ok(())
    }

    /// Masks are in red, where VRM 1.0 has them in green and blue.
    fn legacy_mask(&mut self, properties: &Properties, name: &str) -> Result<Option<Texture>> {
        let mut mask = self.legacy_map(properties, name)?;
        if let Some(mask) = &mut mask {
            self.textures.swizzle(Swizzle::Red, mask, self.import)?;
        }
        Ok(mask)
    }

    fn legacy_map(&mut self, properties: &Properties, name: &str) -> Result<Option<Texture>> {
        let Some(index) = properties.texture_properties.get(name).filter(|&&index| index >= 0) else {
            return Ok(None);
        };
        let texture =
            self.read_texture(&json!({"index": index}), &format!("{}: {name}", properties.location))?;
        Ok(texture.map(|texture| Texture { transform: properties.uv_transform(), ..texture }))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Properties {
    shader: String,
    render_queue: i32,
    float_properties: HashMap<String, f32>,
    vector_properties: HashMap<String, Vec<f32>>,
    texture_properties: HashMap<String, i64>,
    keyword_map: HashMap<String, bool>,
    #[serde(skip)]
    location: String,
}

impl Properties {
    fn number(&self, name: &str, default: f32) -> f32 {
        self.float_properties.get(name).copied().unwrap_or(default)
    }

    fn vector(&self, name: &str, mut default: Vec4) -> Vec4 {
        for (index, &number) in self.vector_properties.get(name).into_iter().flatten().enumerate().take(4) {
            default[index] = number;
        }
        default
    }

    /// `default` is in sRGB, as the file's colours are.
    fn color(&self, name: &str, default: Vec3) -> Vec3 {
        linear_color(self.vector(name, default.extend(1.0))).truncate()
    }

    fn has_keyword(&self, name: &str) -> bool {
        self.keyword_map.get(name) == Some(&true)
    }

    /// The main texture's transform serves all maps.
    fn uv_transform(&self) -> Affine2 {
        let [offset_u, offset_v, scale_u, scale_v] =
            self.vector("_MainTex", Vec4::new(0.0, 0.0, 1.0, 1.0)).into();
        let UvTransform { offset, scale } =
            UvTransform::from_unity(Vec2::new(offset_u, offset_v), Vec2::new(scale_u, scale_v));
        Affine2::from_scale_angle_translation(scale, 0.0, offset)
    }

    fn set_blending(&self, material: &mut Material) {
        let has_depth_shader = self.shader == "VRM/UnlitTransparentZWrite";
        material.alpha_mode =
            if self.has_keyword("_ALPHABLEND_ON") || self.shader.starts_with("VRM/UnlitTransparent") {
                AlphaMode::Blend
            } else if self.has_keyword("_ALPHATEST_ON") || self.shader == "VRM/UnlitCutout" {
                AlphaMode::Mask(self.number("_Cutoff", 0.5))
            } else {
                AlphaMode::Opaque
            };
        if material.alpha_mode == AlphaMode::Blend {
            material.blends_with_depth = has_depth_shader || self.number("_ZWrite", 0.0) == 1.0;
            let usual_queue =
                if material.blends_with_depth { LEGACY_DEPTH_WRITING_QUEUE } else { TRANSPARENT_QUEUE };
            let queue = if self.render_queue > 0 { self.render_queue } else { usual_queue };
            material.render_queue = queue - TRANSPARENT_QUEUE;
        }
    }

    fn outline(&self) -> Outline {
        let width = WIDTH_UNIT * self.number("_OutlineWidth", 0.5);
        match self.number("_OutlineWidthMode", 0.0) {
            1.0 => Outline::InModel(width),
            2.0 => Outline::OnScreen {
                width: width / 2.0,
                max_distance: self.number("_OutlineScaledMaxDistance", 1.0),
            },
            _ => Outline::None,
        }
    }
}
