//! `KHR_materials_specular`, `ior`, `clearcoat` and `sheen`. A layer that has no effect is left out.

use crate::error::{At, Result, WarningKind};
use crate::import::gltf::reader::Reader;
use crate::import::gltf::schema::deserialize;
use crate::model::{Clearcoat, Material, Sheen, Specular};
use glam::Vec3;
use serde::Deserialize;
use serde_json::Value;

impl Reader<'_, '_> {
    pub(super) fn read_layers(&mut self, raw: &Value, location: &str, material: &mut Material) -> Result<()> {
        let extensions = &raw["extensions"];
        let specular = self.read_specular(
            &extensions["KHR_materials_specular"],
            &extensions["KHR_materials_ior"],
            location,
        )?;
        material.specular = Some(specular).filter(|layer| *layer != Specular::default());
        material.clearcoat = self.read_clearcoat(&extensions["KHR_materials_clearcoat"], location)?;
        material.sheen = self.read_sheen(&extensions["KHR_materials_sheen"], location)?;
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
