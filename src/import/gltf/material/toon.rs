//! `VRMC_materials_mtoon`.

use crate::error::Result;
use crate::import::gltf::reader::Reader;
use crate::model::{Material, Outline, Toon};
use glam::Vec2;
use serde_json::Value;

/// The queue of a material that blends with depth and has no offset. With any offset it comes before all that do not.
const DEPTH_WRITING_QUEUE: i32 = -19;
const LARGEST_OFFSET: i32 = 9;

impl Reader<'_, '_> {
    pub(super) fn read_toon(&mut self, raw: &Value, location: &str, material: &mut Material) -> Result<()> {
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
}
