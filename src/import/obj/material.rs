//! One material of an MTL file, and what it becomes.

use super::numbers::number_words;
use super::textures::TextureMap;
use crate::error::{Result, WarningKind, ensure};
use crate::import::context::Import;
use crate::import::source::folder_of;
use crate::import::text::parse_float;
use crate::import::textures::{Packing, TextureLoader, holds_normals, roughness_from_phong};
use crate::model::{AlphaMode, Material, Texture};
use glam::{Vec3, Vec4};

/// The statements of a material. Its images are read only if a face uses it.
#[derive(Default)]
pub(super) struct Definition {
    /// The folder of its library, relative to the model.
    folder: String,
    /// The material without its maps.
    factors: Material,
    color_map: Option<TextureMap>,
    opacity_map: Option<TextureMap>,
    emissive_map: Option<TextureMap>,
    roughness_map: Option<TextureMap>,
    metallic_map: Option<TextureMap>,
    normal_map: Option<TextureMap>,
    /// Blender puts a normal map here, and older tools a height map.
    bump_map: Option<TextureMap>,
}

impl Definition {
    pub fn in_library(path: &str) -> Self {
        Self { folder: folder_of(path).into(), ..Self::default() }
    }

    pub fn apply(&mut self, keyword: &str, arguments: &str) -> Result<()> {
        let factors = &mut self.factors;
        let map = || Some(TextureMap::parse(arguments));
        match keyword.to_ascii_lowercase().as_str() {
            "kd" => factors.base_color = parse_color(arguments)?.extend(factors.base_color.w),
            "ke" => factors.emissive = parse_color(arguments)?,
            "ns" => factors.roughness = roughness_from_phong(parse_scalar(arguments)?),
            "pr" => factors.roughness = parse_scalar(arguments)?,
            "pm" => factors.metallic = parse_scalar(arguments)?,
            "d" => set_opacity(factors, parse_scalar(arguments)?.min(1.0)),
            // Exporters disagree on which way `Tr` runs. It counts only where `d` has left the material
            // opaque, and only if something stays visible.
            "tr" if factors.base_color.w >= 1.0 => {
                let transparency = parse_scalar(arguments)?;
                if transparency < 1.0 {
                    set_opacity(factors, 1.0 - transparency);
                }
            }
            "map_kd" => self.color_map = map(),
            "map_d" => self.opacity_map = map(),
            "map_ke" => self.emissive_map = map(),
            "map_pr" => self.roughness_map = map(),
            "map_pm" => self.metallic_map = map(),
            "norm" => self.normal_map = map(),
            "map_bump" | "bump" => self.bump_map = map(),
            _ => {}
        }
        Ok(())
    }

    /// The material with its maps. One that cannot be read is left out with a warning.
    pub fn load(&self, textures: &mut TextureLoader, import: &mut Import) -> Result<Material> {
        let mut material = self.factors.clone();
        self.load_color(&mut material, textures, import)?;
        self.load_roughness_and_metal(&mut material, textures, import)?;
        self.load_normals(&mut material, textures, import)?;

        material.emissive_map = self.texture(&self.emissive_map, textures, import)?;
        // Blender leaves `Ke` out beside a map, or writes it as black.
        if material.emissive_map.is_some() && material.emissive == Vec3::ZERO {
            material.emissive = Vec3::ONE;
        }
        Ok(material)
    }

    fn texture(
        &self,
        map: &Option<TextureMap>,
        textures: &mut TextureLoader,
        import: &mut Import,
    ) -> Result<Option<Texture>> {
        map.as_ref().map_or(Ok(None), |map| map.load(&self.folder, textures, import))
    }

    fn load_color(
        &self,
        material: &mut Material,
        textures: &mut TextureLoader,
        import: &mut Import,
    ) -> Result<()> {
        let color = self.texture(&self.color_map, textures, import)?;
        // Maya writes a black colour beside a map, and other tools a grey one; none means it as a factor.
        if color.is_some() {
            material.base_color = Vec4::ONE.with_w(material.base_color.w);
        }
        if self.opacity_map.is_some() {
            material.alpha_mode = AlphaMode::Blend;
        }

        let opacity = self.texture(&self.opacity_map, textures, import)?;
        let is_separate =
            opacity.as_ref().is_some_and(|mask| color.as_ref().is_none_or(|color| color.image != mask.image));
        material.base_color_map = if is_separate {
            textures.pack(Packing::ColorAndOpacity, [color, opacity], import)?
        } else {
            color
        };
        Ok(())
    }

    /// A map takes the place of its factor.
    fn load_roughness_and_metal(
        &self,
        material: &mut Material,
        textures: &mut TextureLoader,
        import: &mut Import,
    ) -> Result<()> {
        let roughness = self.texture(&self.roughness_map, textures, import)?;
        let metallic = self.texture(&self.metallic_map, textures, import)?;
        if roughness.is_some() {
            material.roughness = 1.0;
        }
        if metallic.is_some() {
            material.metallic = 1.0;
        }
        material.metallic_roughness_map =
            textures.pack(Packing::RoughnessAndMetal, [roughness, metallic], import)?;
        Ok(())
    }

    fn load_normals(
        &self,
        material: &mut Material,
        textures: &mut TextureLoader,
        import: &mut Import,
    ) -> Result<()> {
        let Some(map) = self.normal_map.as_ref().or(self.bump_map.as_ref()) else { return Ok(()) };
        let Some(texture) = map.load(&self.folder, textures, import)? else { return Ok(()) };
        if self.normal_map.is_none() && !holds_normals(&texture.image) {
            let message = format!("{:?}: a bump map that holds no normals is left out", map.file_name);
            import.builder.warn(WarningKind::Ignored, message);
            return Ok(());
        }
        material.normal_map = Some(texture);
        material.normal_scale = map.bump_scale;
        Ok(())
    }
}

fn set_opacity(material: &mut Material, opacity: f32) {
    material.base_color.w = opacity;
    if opacity < 1.0 {
        material.alpha_mode = AlphaMode::Blend;
    }
}

/// A missing component repeats the one before it, so a single number is a grey.
fn parse_color(arguments: &str) -> Result<Vec3> {
    let mut words = number_words(arguments);
    let red = words.next().unwrap_or("");
    let green = words.next().unwrap_or(red);
    let blue = words.next().unwrap_or(green);
    Ok(Vec3::new(parse_factor(red)?, parse_factor(green)?, parse_factor(blue)?))
}

fn parse_scalar(arguments: &str) -> Result<f32> {
    parse_factor(number_words(arguments).next().unwrap_or(""))
}

/// A negative number counts as 0.
fn parse_factor(word: &str) -> Result<f32> {
    let value = parse_float(word)?;
    ensure!(value.is_finite(), "a number is not finite");
    Ok(value.max(0.0))
}
