//! Materials and their textures. `ufbx` maps each tool's shader to one set of physically based properties.

use super::reader::{self, ImportedMaterial, Reader};
use crate::error::{At, Result, WarningKind};
use crate::import::source::folder_of;
use crate::import::textures::{FLIP_V, Packing, decode_image, holds_normals};
use crate::model::{AlphaMode, Image, Material, Texture, TextureWrap};
use glam::{Affine2, Vec3, Vec4, Vec4Swizzles};
use ufbx::{MaterialMap, Mesh, WrapMode};

impl Reader<'_, '_> {
    /// Adds a material at its first use. Its textures name their UV sets among those of `mesh`.
    pub fn material(&mut self, source: Option<&ufbx::Material>, mesh: &Mesh) -> Result<ImportedMaterial> {
        let key = source.map(|source| source.element.element_id);
        if let Some(&known) = self.materials.get(&key) {
            return Ok(known);
        }

        let name = source.map_or("", |source| &source.element.name);
        let material = match source {
            Some(source) => self.read_material(source, mesh).at(format_args!("material {name:?}"))?,
            None => Material::default(),
        };
        let has_color_map = material.base_color_map.is_some();
        let imported = ImportedMaterial { id: self.import.add_material(name, material)?, has_color_map };
        self.materials.insert(key, imported);
        Ok(imported)
    }

    fn read_material(&mut self, source: &ufbx::Material, mesh: &Mesh) -> Result<Material> {
        let pbr = &source.pbr;
        let mut material = Material {
            double_sided: source.features.double_sided.enabled,
            unlit: source.features.unlit.enabled,
            occlusion_map: self.texture(&pbr.ambient_occlusion, mesh)?,
            emissive_map: self.texture(&pbr.emission_color, mesh)?,
            ..Material::default()
        };
        // A map takes the place of its colour or factor.
        let emission =
            if material.emissive_map.is_some() { Vec3::ONE } else { color(&pbr.emission_color, 0.0) };
        material.emissive = emission * factor(&pbr.emission_factor, 1.0);

        // Tools put normal maps in the slot for heights too.
        material.normal_map = self.texture(&pbr.normal_map, mesh)?;
        if material.normal_map.is_none() {
            material.normal_map = self.texture(&source.fbx.bump, mesh)?;
        }
        material.normal_map.take_if(|map| !holds_normals(&map.image));

        let roughness = self.texture(&pbr.roughness, mesh)?.filter(|_| source.features.pbr.enabled);
        let metalness = self.texture(&pbr.metalness, mesh)?;
        material.roughness = if roughness.is_some() { 1.0 } else { factor(&pbr.roughness, 1.0).min(1.0) };
        material.metallic = if metalness.is_some() { 1.0 } else { factor(&pbr.metalness, 0.0).min(1.0) };
        material.metallic_roughness_map =
            self.textures.pack(Packing::RoughnessAndMetal, [roughness, metalness], self.import)?;

        self.read_color(source, mesh, &mut material)?;
        Ok(material)
    }

    fn read_color(&mut self, source: &ufbx::Material, mesh: &Mesh, material: &mut Material) -> Result<()> {
        let color_map = self.texture(&source.pbr.base_color, mesh)?;
        let mut mask = None;
        for map in [&source.pbr.opacity, &source.fbx.transparency_color, &source.fbx.transparency_factor] {
            if mask.is_none() {
                mask = self.texture(map, mesh)?;
            }
        }

        material.base_color = match color_map {
            Some(_) => Vec4::ONE,
            None => (color(&source.pbr.base_color, 1.0) * factor(&source.pbr.base_factor, 1.0)).extend(1.0),
        };
        if mask.is_none() {
            material.base_color.w = opacity(source);
        }

        let is_separate =
            mask.as_ref().is_some_and(|mask| color_map.as_ref().is_none_or(|map| map.image != mask.image));
        let is_masked = mask.is_some();
        material.base_color_map = if is_separate {
            self.textures.pack(Packing::ColorAndOpacity, [color_map, mask], self.import)?
        } else {
            color_map
        };

        // Exporters connect the colour map's alpha whether or not it has any.
        let has_holes = is_masked
            && material.base_color_map.as_ref().is_some_and(|map| self.textures.has_alpha(&map.image));
        if has_holes || material.base_color.w < 1.0 {
            material.alpha_mode = AlphaMode::Blend;
        }
        Ok(())
    }

    /// The first file among a map's layers. One that cannot be read is left out with a warning.
    fn texture(&mut self, map: &MaterialMap, mesh: &Mesh) -> Result<Option<Texture>> {
        let layered = map.texture.as_ref().filter(|_| map.texture_enabled);
        let Some(source) = layered.and_then(|layered| layered.file_textures.first()) else { return Ok(None) };
        let Some(image) = self.image(source)? else { return Ok(None) };

        let mut texture = Texture::from(image);
        texture.sampler.wrap = [source.wrap_u, source.wrap_v].map(|mode| match mode {
            WrapMode::Repeat => TextureWrap::Repeat,
            WrapMode::Clamp => TextureWrap::Clamp,
        });
        let uses_second_set =
            mesh.uv_sets.get(1).is_some_and(|set| !set.name.is_empty() && *set.name == *source.uv_set);
        texture.uv_set = uses_second_set.into();

        let matrix = reader::mat4(&source.texture_to_uv);
        if source.has_uv_transform && matrix.is_finite() {
            let placement = Affine2::from_cols(matrix.x_axis.xy(), matrix.y_axis.xy(), matrix.w_axis.xy());
            texture.transform = FLIP_V * placement * FLIP_V;
        }
        Ok(Some(texture))
    }

    fn image(&mut self, texture: &ufbx::Texture) -> Result<Option<Image>> {
        let paths = [&*texture.relative_filename, &*texture.absolute_filename];
        let mut names: Vec<&str> = paths.into_iter().filter(|path| !path.is_empty()).collect();
        let Some(&path) = names.first() else { return Ok(None) };
        if texture.content.is_empty() {
            names.push(&path[folder_of(path).len()..]);
            return self.textures.image("", &names, self.import);
        }

        let key = texture.content.as_ptr() as usize;
        if let Some(known) = self.embedded_images.get(&key) {
            return Ok(known.clone());
        }
        self.import.budget.bytes.spend(texture.content.len())?;
        let decoded = decode_image(texture.content.to_vec(), path, self.import);
        let image = self.import.warn_on_error(WarningKind::Texture, decoded)?;
        self.embedded_images.insert(key, image.clone());
        Ok(image)
    }
}

/// A property that is missing or not finite has `default` in each channel.
fn color(map: &MaterialMap, default: f32) -> Vec3 {
    let value = reader::vec4(map.value_vec4).truncate();
    let value = if map.value_components == 1 { Vec3::splat(value.x) } else { value };
    if map.has_value && value.is_finite() { value.max(Vec3::ZERO) } else { Vec3::splat(default) }
}

fn factor(map: &MaterialMap, default: f32) -> f32 {
    color(map, default).element_sum() / 3.0
}

/// Exporters disagree on which way transparency runs, so a material that would be invisible counts as opaque.
fn opacity(source: &ufbx::Material) -> f32 {
    let opacity = if source.pbr.opacity.has_value {
        factor(&source.pbr.opacity, 1.0)
    } else if let Some(stated) = source.element.props.find_prop("Opacity") {
        stated.value_vec4.x as f32
    } else {
        1.0 - factor(&source.fbx.transparency_factor, 0.0) * factor(&source.fbx.transparency_color, 1.0)
    };
    if opacity > 0.0 { opacity.min(1.0) } else { 1.0 }
}
