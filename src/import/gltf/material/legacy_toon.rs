//! The materials of VRM 0.x, which are the properties of Unity shaders. They come before the glTF material beside them.

use crate::error::{At, Result, WarningKind};
use crate::import::gltf::reader::Reader;
use crate::import::gltf::schema::deserialize;
use crate::import::gltf::vrm::unity::{UvTransform, linear_color};
use crate::model::{AlphaMode, Material, Outline, Texture, Toon};
use foldhash::HashMap;
use glam::{Affine2, FloatExt, Vec2, Vec3, Vec4};
use serde::Deserialize;
use serde_json::json;
use std::f32::consts::TAU;

/// Unity's queues for transparent materials without and with depth writes.
const TRANSPARENT_QUEUE: i32 = 3000;
const DEPTH_WRITING_QUEUE: i32 = 2501;

/// Widths are in centimetres, or in hundredths of half the screen.
const WIDTH_UNIT: f32 = 0.01;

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
                if material.blends_with_depth { DEPTH_WRITING_QUEUE } else { TRANSPARENT_QUEUE };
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

impl Reader<'_, '_> {
    /// Damaged properties leave the glTF material as it is.
    pub(super) fn read_legacy_toon(&mut self, index: usize, material: &mut Material) -> Result<()> {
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
            shade_map: self.legacy_map(properties, "_ShadeTexture")?,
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
            outline_map: self.legacy_map(properties, "_OutlineWidthTexture")?,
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
            uv_speed_map: self.legacy_map(properties, "_UvAnimMaskTexture")?,
            ..Toon::default()
        });
        Ok(())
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
