//! Materials and their textures. `ufbx` maps each tool's shader to one set of physically based properties.

use super::reader::{self, ImportedMaterial, Reader};
use crate::error::{At, Result, WarningKind};
use crate::import::images::EncodedImage;
use crate::import::import::Import;
use crate::import::paths::folder_of;
use crate::import::textures::{Alpha, CUT_OUT_ALPHA, FLIP_V, Packing, holds_normals, stand_in_for_maps};
use crate::model::{AlphaMode, Image, Material, Texture, TextureWrap};
use foldhash::{HashMap, HashSet};
use glam::{Affine2, Vec3, Vec4, Vec4Swizzles};
use ufbx::{MaterialMap, Mesh, Node, UvSet, WrapMode};

/// The words by which a custom shader names its maps. The first that is in a slot's name counts.
const SLOT_WORDS: [(&str, Option<Map>); 18] = [
    ("spec", None),
    ("gloss", None),
    ("detail", None),
    ("reflect", None),
    ("normal", Some(Map::Normal)),
    ("bump", Some(Map::Normal)),
    ("emissi", Some(Map::Emission)),
    ("glow", Some(Map::Emission)),
    ("rough", Some(Map::Roughness)),
    ("metal", Some(Map::Metalness)),
    ("occlusion", Some(Map::Occlusion)),
    ("opacity", Some(Map::Opacity)),
    ("diffuse", Some(Map::Color)),
    ("albedo", Some(Map::Color)),
    ("basecolor", Some(Map::Color)),
    ("basemap", Some(Map::Color)),
    ("colormap", Some(Map::Color)),
    ("maintex", Some(Map::Color)),
];
/// The work of looking at one of a material's textures.
const STEPS_PER_TEXTURE: u64 = 200;

#[derive(Clone, Copy, PartialEq)]
enum Map {
    Color,
    Opacity,
    Normal,
    Emission,
    Roughness,
    Metalness,
    Occlusion,
}

/// The texture of a map: where `ufbx` has found one, or else in a custom shader's slot that is named for it.
fn source_of(material: &ufbx::Material, map: Map) -> Option<&ufbx::Texture> {
    let (pbr, fbx) = (&material.pbr, &material.fbx);
    let known: &[&MaterialMap] = match map {
        Map::Color => &[&pbr.base_color],
        Map::Opacity => &[&pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor],
        // Tools put normal maps in the slot for heights too.
        Map::Normal => &[&pbr.normal_map, &fbx.bump],
        Map::Emission => &[&pbr.emission_color],
        Map::Roughness if !material.features.pbr.enabled && pbr.roughness.texture.is_some() => return None,
        Map::Roughness => &[&pbr.roughness],
        Map::Metalness => &[&pbr.metalness],
        Map::Occlusion => &[&pbr.ambient_occlusion],
    };
    if known.iter().any(|known| known.texture.is_some()) {
        return known.iter().filter(|known| known.texture_enabled).find_map(|known| known.texture.as_deref());
    }
    let is_named = |slot: &&ufbx::MaterialTexture| {
        let name = slot.material_prop.rsplit('|').next().unwrap_or("").to_lowercase().replace(['_', ' '], "");
        SLOT_WORDS.iter().find(|(word, _)| name.contains(word)).is_some_and(|&(_, named)| named == Some(map))
    };
    material.textures.iter().find(is_named).map(|slot| &*slot.texture)
}

/// The first file of each map, the most important first.
fn files_of(material: &ufbx::Material) -> impl Iterator<Item = &ufbx::Texture> {
    let maps = [
        Map::Color,
        Map::Opacity,
        Map::Normal,
        Map::Emission,
        Map::Roughness,
        Map::Metalness,
        Map::Occlusion,
    ];
    maps.into_iter().filter_map(|map| Some(&**source_of(material, map)?.file_textures.first()?))
}

/// Each use of a mesh may have materials of its own.
pub(super) fn material_in<'a>(slot: usize, node: &'a Node, mesh: &'a Mesh) -> Option<&'a ufbx::Material> {
    node.materials.get(slot).or(mesh.materials.get(slot)).map(|material| &**material)
}

/// The two of a mesh's UV sets that are kept: its first two, unless its textures name others.
pub(super) struct UvSets<'a> {
    sets: Vec<&'a UvSet>,
    by_name: HashMap<&'a str, usize>,
    slots: [usize; 2],
}

impl<'a> UvSets<'a> {
    pub fn of(node: &Node, mesh: &'a Mesh, import: &Import) -> Result<Self> {
        let sets = Vec::from_iter(mesh.uv_sets.iter().filter(|set| set.vertex_uv.exists));
        let named = sets.iter().enumerate().rev().filter(|(_, set)| !set.name.is_empty());
        let mut own =
            Self { by_name: named.map(|(index, set)| (&*set.name, index)).collect(), sets, slots: [0, 1] };

        let mut used = Vec::new();
        for material in (0..mesh.materials.len().max(node.materials.len()))
            .filter_map(|slot| material_in(slot, node, mesh))
        {
            import
                .budget
                .work
                .spend(STEPS_PER_TEXTURE * (1 + own.sets.len() + 7 * material.textures.len()) as u64)?;
            for index in files_of(material).map(|file| own.index_of(file)) {
                if used.len() < 2 && !used.contains(&index) {
                    used.push(index);
                }
            }
        }
        for &index in used.iter().filter(|&&index| index >= 2) {
            own.slots[usize::from(used.contains(&own.slots[0]))] = index;
        }
        Ok(own)
    }

    fn index_of(&self, texture: &ufbx::Texture) -> usize {
        self.by_name.get(&*texture.uv_set).copied().unwrap_or(0)
    }

    fn slot_of(&self, texture: &ufbx::Texture) -> Option<usize> {
        self.slots.iter().position(|&index| index == self.index_of(texture))
    }

    pub fn in_slots(&self) -> impl Iterator<Item = &'a UvSet> {
        self.slots.iter().filter_map(|&index| self.sets.get(index).copied())
    }
}

impl Reader<'_, '_> {
    /// Adds a material at its first use with such UV sets.
    pub fn material(
        &mut self,
        source: Option<&ufbx::Material>,
        uv_sets: &UvSets,
    ) -> Result<ImportedMaterial> {
        let slots = source.into_iter().flat_map(files_of).map(|file| uv_sets.slot_of(file)).collect();
        let key = (source.map(|source| source.element.element_id), slots);
        if let Some(&known) = self.materials.get(&key) {
            return Ok(known);
        }

        let name = source.map_or("", |source| &source.element.name);
        let material = match source {
            Some(source) => self.read_material(source, uv_sets).at(format_args!("material {name:?}"))?,
            None => Material::default(),
        };
        let has_color_map = source.is_some_and(|source| source_of(source, Map::Color).is_some());
        let imported = ImportedMaterial { id: self.import.add_material(name, material)?, has_color_map };
        self.materials.insert(key, imported);
        Ok(imported)
    }

    fn warn_of_unread_textures(&mut self, source: &ufbx::Material) {
        let mut known = HashSet::from_iter(files_of(source).map(|file| &*file.relative_filename));
        for slot in &source.textures {
            for file in slot.texture.file_textures.iter().filter(|file| known.insert(&file.relative_filename))
            {
                let (name, slot, file) =
                    (&*source.element.name, &*slot.material_prop, &*file.relative_filename);
                self.import.warn_ignored(format_args!(
                    "material {name:?}: the texture {file:?} in {slot:?} is left out"
                ));
            }
        }
    }

    fn read_material(&mut self, source: &ufbx::Material, uv_sets: &UvSets) -> Result<Material> {
        self.warn_of_unread_textures(source);
        let pbr = &source.pbr;
        let mut material = Material {
            double_sided: source.features.double_sided.enabled,
            unlit: source.features.unlit.enabled,
            occlusion_map: self.texture(source, Map::Occlusion, uv_sets)?,
            emissive_map: self.texture(source, Map::Emission, uv_sets)?,
            ..Material::default()
        };
        // A map takes the place of its colour or factor.
        let emission =
            if material.emissive_map.is_some() { Vec3::ONE } else { color(&pbr.emission_color, 0.0) };
        material.emissive = emission * factor(&pbr.emission_factor, 1.0);

        material.normal_map = self.texture(source, Map::Normal, uv_sets)?;
        if material.normal_map.take_if(|map| !holds_normals(&map.image)).is_some() {
            self.import
                .warn_ignored(format_args!("material {:?}: a height map is left out", &*source.element.name));
        }

        let roughness = self.texture(source, Map::Roughness, uv_sets)?;
        let metalness = self.texture(source, Map::Metalness, uv_sets)?;
        material.roughness = if roughness.is_some() { 1.0 } else { factor(&pbr.roughness, 1.0).min(1.0) };
        material.metallic = if metalness.is_some() { 1.0 } else { factor(&pbr.metalness, 0.0).min(1.0) };
        material.metallic_roughness_map =
            self.textures.pack(Packing::RoughnessAndMetal, [roughness, metalness], self.import)?;

        self.read_color(source, uv_sets, &mut material)?;
        let [names_color, names_glow] =
            [Map::Color, Map::Emission].map(|map| source_of(source, map).is_some());
        stand_in_for_maps(&mut material, names_color, names_glow);
        Ok(material)
    }

    fn read_color(
        &mut self,
        source: &ufbx::Material,
        uv_sets: &UvSets,
        material: &mut Material,
    ) -> Result<()> {
        let color_map = self.texture(source, Map::Color, uv_sets)?;
        let mask = self.texture(source, Map::Opacity, uv_sets)?;

        material.base_color = match color_map {
            Some(_) => Vec4::ONE,
            None => (color(&source.pbr.base_color, 1.0) * factor(&source.pbr.base_factor, 1.0)).extend(1.0),
        };
        if mask.is_none() {
            // Exporters disagree on which way transparency runs.
            material.base_color.w =
                Some(opacity(source)).filter(|&opacity| opacity > 0.0).unwrap_or_else(|| {
                    self.import.warn_ignored(format_args!(
                        "material {:?} would be invisible, and is opaque",
                        &*source.element.name
                    ));
                    1.0
                });
        }

        let is_separate =
            mask.as_ref().is_some_and(|mask| color_map.as_ref().is_none_or(|map| map.image != mask.image));
        let is_masked = mask.is_some();
        material.base_color_map = if is_separate {
            self.textures.pack(Packing::ColorAndOpacity, [color_map, mask], self.import)?
        } else {
            color_map
        };

        // Exporters connect the colour map's alpha where it has none, and leave it unconnected where it has some.
        material.alpha_mode =
            match material.base_color_map.as_ref().map(|map| self.textures.alpha(&map.image)) {
                _ if material.base_color.w < 1.0 => AlphaMode::Blend,
                Some(Alpha::CutOut) if !is_masked => AlphaMode::Mask(CUT_OUT_ALPHA),
                Some(Alpha::Empty) if !is_masked => AlphaMode::Opaque,
                Some(Alpha::CutOut | Alpha::Graded | Alpha::Empty) => AlphaMode::Blend,
                Some(Alpha::Opaque) | None => AlphaMode::Opaque,
            };
        Ok(())
    }

    /// The first file among a map's layers. One that cannot be read is left out with a warning.
    fn texture(&mut self, material: &ufbx::Material, map: Map, uv_sets: &UvSets) -> Result<Option<Texture>> {
        let Some(source) = source_of(material, map).and_then(|layered| layered.file_textures.first()) else {
            return Ok(None);
        };
        let Some(uv_set) = uv_sets.slot_of(source) else {
            self.import.warn_ignored(format_args!(
                "material {:?}: a map on a third UV set is left out",
                &*material.element.name
            ));
            return Ok(None);
        };
        let name = &*source.uv_set;
        if uv_sets.sets.len() > 1 && !["", "default"].contains(&name) && !uv_sets.by_name.contains_key(name) {
            self.import.warn_ignored(format_args!(
                "material {:?}: a mesh lacks the UV set {name:?}, and uses its first",
                &*material.element.name
            ));
        }
        let Some(image) = self.image(source)? else { return Ok(None) };

        let mut texture = Texture::from(image);
        texture.sampler.wrap = [source.wrap_u, source.wrap_v].map(|mode| match mode {
            WrapMode::Repeat => TextureWrap::Repeat,
            WrapMode::Clamp => TextureWrap::Clamp,
        });
        texture.uv_set = uv_set;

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
        let Some(&path) = names.first().filter(|_| !self.import.skips_images) else { return Ok(None) };
        if texture.content.is_empty() {
            names.push(&path[folder_of(path).len()..]);
            return self.textures.image("", &names, self.import);
        }

        let key = texture.content.as_ptr() as usize;
        if let Some(known) = self.embedded_images.get(&key) {
            return Ok(known.clone());
        }
        self.import.budget.bytes.spend(texture.content.len())?;
        let opened = EncodedImage::open(texture.content.to_vec(), path, &mut self.import.budget);
        let decoded = opened.and_then(|image| image.decode(&self.import.budget)).at(format_args!("{path:?}"));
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

fn opacity(source: &ufbx::Material) -> f32 {
    let opacity = if source.pbr.opacity.has_value {
        factor(&source.pbr.opacity, 1.0)
    } else if let Some(stated) = source.element.props.find_prop("Opacity") {
        stated.value_vec4.x as f32
    } else {
        1.0 - factor(&source.fbx.transparency_factor, 0.0) * factor(&source.fbx.transparency_color, 1.0)
    };
    opacity.min(1.0)
}
