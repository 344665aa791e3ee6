//! Metallic-roughness materials with their extensions and variants, as in glTF.

use super::image::Image;
use super::material_shader::{MaterialShader, ShaderValues};
use super::material_tracks::{MaterialTracks, uv_transform};
use super::texture::{MaterialMap, Texture};
use super::toon::Toon;
use crate::anim::MaterialProperty;
use crate::error::{Result, ensure};
use crate::handle::MaterialId;
use glam::{Affine2, Mat2, Vec2, Vec3, Vec4};
use std::collections::BTreeMap;
use std::sync::Arc;

/// How many sets of texture coordinates a mesh can have.
const UV_SET_COUNT: usize = 2;
pub(crate) const OPTIONAL_MAP_COUNT: usize = 13;

/// What the base colour's alpha does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Alpha is ignored.
    #[default]
    Opaque,
    /// Fragments whose alpha is below this cutoff are discarded.
    Mask(f32),
    /// The surface is blended with what lies behind, in the blended pass.
    Blend,
}

/// How a surface looks. Colours are linear, and each factor multiplies its map.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The colour and alpha; white by default.
    pub base_color: Vec4,
    /// Metalness, from 0, the default, to 1.
    pub metallic: f32,
    /// Roughness, from 0 to 1, the default.
    pub roughness: f32,
    /// The light given off; may exceed 1.
    pub emissive: Vec3,
    /// Scales the normal map's tilt.
    pub normal_scale: f32,
    /// How much the occlusion map counts, from 0, which ignores it, to 1.
    pub occlusion_strength: f32,
    /// What the base colour's alpha does.
    pub alpha_mode: AlphaMode,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// Whether the base colour is shown as it is, with no lighting.
    pub unlit: bool,
    /// The base colour in sRGB, and alpha.
    pub base_color_map: Option<Texture>,
    /// Roughness in green, metalness in blue.
    pub metallic_roughness_map: Option<Texture>,
    /// Tangent-space normals, green up.
    pub normal_map: Option<Texture>,
    /// Ambient occlusion in red.
    pub occlusion_map: Option<Texture>,
    /// The colour of the light given off, in sRGB.
    pub emissive_map: Option<Texture>,
    /// The highlight, where it is not the default one.
    pub specular: Option<Specular>,
    /// A varnish over everything else.
    pub clearcoat: Option<Clearcoat>,
    /// The soft rim of cloth.
    pub sheen: Option<Sheen>,
    /// Toon shading, in place of the rest and of `unlit`. Lambert shading ignores it.
    pub toon: Option<Toon>,
    /// Blended materials are drawn in the order of this number, and only then from back to front. 0 by default.
    pub render_queue: i32,
    /// Whether a blended material writes depth as it is drawn.
    pub blends_with_depth: bool,
    /// Bits by which a [pass](crate::Pass::set_material_tags) can choose this material. 1 by default.
    pub tags: u32,
    /// The host's fragment shader, in place of the built-in one.
    pub shader: Option<MaterialShader>,
    /// The material's values for the uniforms of the host's shaders.
    pub values: ShaderValues,
    /// These hold only within the model that the material came from.
    pub(crate) tracks: MaterialTracks,
}

impl Default for Material {
    fn default() -> Self {
        Self::from_color(Vec4::ONE)
    }
}

impl Material {
    /// A matt, opaque material of one linear colour.
    pub fn from_color(base_color: Vec4) -> Self {
        Self {
            base_color,
            metallic: 0.0,
            roughness: 1.0,
            emissive: Vec3::ZERO,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha_mode: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            base_color_map: None,
            metallic_roughness_map: None,
            normal_map: None,
            occlusion_map: None,
            emissive_map: None,
            specular: None,
            clearcoat: None,
            sheen: None,
            toon: None,
            render_queue: 0,
            blends_with_depth: false,
            tags: 1,
            shader: None,
            values: ShaderValues::default(),
            tracks: MaterialTracks::default(),
        }
    }

    pub(crate) fn is_blended(&self) -> bool {
        self.alpha_mode == AlphaMode::Blend
    }

    pub(crate) fn has_outline(&self) -> bool {
        self.toon.as_ref().is_some_and(|toon| toon.outline.width() > 0.0)
    }

    /// The maps in the order of `rigl/material.glsl`.
    pub(crate) fn maps(&self) -> [MaterialMap<'_>; 5] {
        [
            MaterialMap { texture: self.base_color_map.as_ref(), is_srgb: true },
            MaterialMap { texture: self.metallic_roughness_map.as_ref(), is_srgb: false },
            MaterialMap { texture: self.normal_map.as_ref(), is_srgb: false },
            MaterialMap { texture: self.occlusion_map.as_ref(), is_srgb: false },
            MaterialMap { texture: self.emissive_map.as_ref(), is_srgb: true },
        ]
    }

    /// The maps of the lobes and of toon shading, in the order of their samplers.
    pub(crate) fn optional_maps(&self) -> [MaterialMap<'_>; OPTIONAL_MAP_COUNT] {
        let specular = self.specular.as_ref();
        let coat = self.clearcoat.as_ref();
        let sheen = self.sheen.as_ref();
        let toon = self.toon.as_ref();
        [
            MaterialMap { texture: specular.and_then(|lobe| lobe.map.as_ref()), is_srgb: false },
            MaterialMap { texture: specular.and_then(|lobe| lobe.color_map.as_ref()), is_srgb: true },
            MaterialMap { texture: coat.and_then(|lobe| lobe.map.as_ref()), is_srgb: false },
            MaterialMap { texture: coat.and_then(|lobe| lobe.roughness_map.as_ref()), is_srgb: false },
            MaterialMap { texture: coat.and_then(|lobe| lobe.normal_map.as_ref()), is_srgb: false },
            MaterialMap { texture: sheen.and_then(|lobe| lobe.color_map.as_ref()), is_srgb: true },
            MaterialMap { texture: sheen.and_then(|lobe| lobe.roughness_map.as_ref()), is_srgb: false },
            MaterialMap { texture: toon.and_then(|toon| toon.shade_map.as_ref()), is_srgb: true },
            MaterialMap { texture: toon.and_then(|toon| toon.shift_map.as_ref()), is_srgb: false },
            MaterialMap { texture: toon.and_then(|toon| toon.matcap_map.as_ref()), is_srgb: true },
            MaterialMap { texture: toon.and_then(|toon| toon.rim_map.as_ref()), is_srgb: true },
            MaterialMap { texture: toon.and_then(|toon| toon.outline_map.as_ref()), is_srgb: false },
            MaterialMap { texture: toon.and_then(|toon| toon.uv_speed_map.as_ref()), is_srgb: false },
        ]
    }

    /// Every texture that the material holds.
    pub(crate) fn textures(&self) -> impl Iterator<Item = &Texture> {
        self.all_maps().filter_map(|map| map.texture)
    }

    /// The image of each texture, and whether it is read as sRGB.
    pub(crate) fn images(&self) -> impl Iterator<Item = (&Image, bool)> {
        self.all_maps().filter_map(|map| Some((&map.texture?.image, map.is_srgb)))
    }

    fn all_maps(&self) -> impl Iterator<Item = MaterialMap<'_>> {
        self.maps().into_iter().chain(self.optional_maps()).chain(self.values.maps())
    }

    /// The slots of [`Self::maps`] and then those of the lobes that the material has.
    pub(crate) fn slots_mut(&mut self) -> Vec<&mut Option<Texture>> {
        let mut slots = vec![
            &mut self.base_color_map,
            &mut self.metallic_roughness_map,
            &mut self.normal_map,
            &mut self.occlusion_map,
            &mut self.emissive_map,
        ];
        if let Some(lobe) = &mut self.specular {
            slots.extend([&mut lobe.map, &mut lobe.color_map]);
        }
        if let Some(lobe) = &mut self.clearcoat {
            slots.extend([&mut lobe.map, &mut lobe.roughness_map, &mut lobe.normal_map]);
        }
        if let Some(lobe) = &mut self.sheen {
            slots.extend([&mut lobe.color_map, &mut lobe.roughness_map]);
        }
        if let Some(Toon { shade_map, shift_map, matcap_map, rim_map, outline_map, uv_speed_map, .. }) =
            &mut self.toon
        {
            slots.extend([shade_map, shift_map, matcap_map, rim_map, outline_map, uv_speed_map]);
        }
        slots
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let factors = Vec4::new(self.metallic, self.roughness, self.normal_scale, self.occlusion_strength);
        ensure!(
            factors.is_finite() && self.base_color.is_finite() && self.emissive.is_finite(),
            "a factor is not finite"
        );

        let lobes_are_finite =
            self.specular.iter().all(|lobe| lobe.color.extend(lobe.ior + lobe.factor).is_finite())
                && self
                    .clearcoat
                    .iter()
                    .all(|lobe| Vec3::new(lobe.factor, lobe.roughness, lobe.normal_scale).is_finite())
                && self.sheen.iter().all(|lobe| lobe.color.extend(lobe.roughness).is_finite());
        ensure!(lobes_are_finite, "a factor of a lobe is not finite");
        ensure!(self.toon.iter().all(Toon::is_finite), "a factor of the toon shading is not finite");

        for map in self.textures() {
            ensure!(map.uv_set < UV_SET_COUNT, "a map uses UV set {}, but the sets are 0 and 1", map.uv_set);
        }
        Ok(())
    }

    /// The numbers of a colour, and zeros for any other property.
    pub(crate) fn numbers(&self, property: MaterialProperty) -> [f32; 5] {
        let [red, green, blue, fourth] = match (property, &self.toon) {
            (MaterialProperty::BaseColor, _) => self.base_color.into(),
            (MaterialProperty::Emission, _) => self.emissive.extend(1.0).into(),
            (MaterialProperty::Shade, Some(toon)) => toon.shade_color.extend(0.0).into(),
            (MaterialProperty::Matcap, Some(toon)) => toon.matcap_color.extend(0.0).into(),
            (MaterialProperty::Rim, Some(toon)) => toon.rim_color.extend(0.0).into(),
            (MaterialProperty::Outline, Some(toon)) => toon.outline_color.extend(0.0).into(),
            _ => [0.0; 4],
        };
        [red, green, blue, fourth, 0.0]
    }

    /// Sets the animated properties to their values under a pose's channels.
    pub(crate) fn apply_tracks(&mut self, weights: &[f32]) {
        let tracks = self.tracks;
        if let Some(color) = tracks.values(MaterialProperty::BaseColor, weights) {
            self.base_color = color.into();
        }
        if let Some([red, green, blue, strength]) = tracks.values(MaterialProperty::Emission, weights) {
            self.emissive = Vec3::new(red, green, blue) * strength;
        }
        if let Some(toon) = &mut self.toon {
            for (color, property) in [
                (&mut toon.shade_color, MaterialProperty::Shade),
                (&mut toon.matcap_color, MaterialProperty::Matcap),
                (&mut toon.rim_color, MaterialProperty::Rim),
                (&mut toon.outline_color, MaterialProperty::Outline),
            ] {
                *color = tracks.values(property, weights).map_or(*color, Vec3::from);
            }
        }

        let core_map_count = self.maps().len();
        for (map, slot) in self.slots_mut().into_iter().enumerate() {
            let Some(texture) = slot else { continue };
            if map < core_map_count
                && let Some(numbers) = tracks.values(MaterialProperty::Placement(map as u8), weights)
            {
                texture.transform = uv_transform(numbers);
            }
            if let Some(numbers) = tracks.values(MaterialProperty::UvTarget, weights) {
                texture.transform = towards_target(texture.transform, numbers);
            }
        }
    }
}

/// The highlight of a surface that is no metal, as in `KHR_materials_specular` and `KHR_materials_ior`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Specular {
    /// The index of refraction; 1.5 by default.
    pub ior: f32,
    /// The highlight's strength, from 0 to 1, the default.
    pub factor: f32,
    /// Its colour head-on; white by default.
    pub color: Vec3,
    /// The strength in alpha.
    pub map: Option<Texture>,
    /// The colour in sRGB.
    pub color_map: Option<Texture>,
}

impl Default for Specular {
    fn default() -> Self {
        Self { ior: 1.5, factor: 1.0, color: Vec3::ONE, map: None, color_map: None }
    }
}

/// A varnish, as in `KHR_materials_clearcoat`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clearcoat {
    /// Its strength, from 0, the default, to 1.
    pub factor: f32,
    /// Its roughness, from 0, the default, to 1.
    pub roughness: f32,
    /// Scales its normal map's tilt.
    pub normal_scale: f32,
    /// The strength in red.
    pub map: Option<Texture>,
    /// The roughness in green.
    pub roughness_map: Option<Texture>,
    /// Its own normals. Without them it follows the geometry, and not the material's normal map.
    pub normal_map: Option<Texture>,
}

impl Default for Clearcoat {
    fn default() -> Self {
        Self {
            factor: 0.0,
            roughness: 0.0,
            normal_scale: 1.0,
            map: None,
            roughness_map: None,
            normal_map: None,
        }
    }
}

/// The soft rim of cloth, as in `KHR_materials_sheen`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sheen {
    /// Its colour; black, the default, is none.
    pub color: Vec3,
    /// Its roughness, from 0, the default, to 1.
    pub roughness: f32,
    /// The colour in sRGB.
    pub color_map: Option<Texture>,
    /// The roughness in alpha.
    pub roughness_map: Option<Texture>,
}

fn towards_target(own: Affine2, [offset_u, offset_v, scale_u, scale_v, share]: [f32; 5]) -> Affine2 {
    Affine2 {
        matrix2: own.matrix2 * (1.0 - share) + Mat2::from_diagonal(Vec2::new(scale_u, scale_v)),
        translation: own.translation * (1.0 - share) + Vec2::new(offset_u, offset_v),
    }
}

#[derive(Clone, Default)]
pub(crate) struct Variants {
    pub names: Vec<String>,
    pub materials: Vec<Arc<VariedMaterial>>,
}

/// One of a model's materials that some variants replace.
pub(crate) struct VariedMaterial {
    pub id: MaterialId,
    /// What it is under all other variants.
    pub plain: Material,
    pub by_variant: BTreeMap<usize, Material>,
}
