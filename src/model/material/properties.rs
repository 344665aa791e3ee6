//! Metallic-roughness materials, as in glTF.

use super::layers::{Clearcoat, Sheen, Specular};
use super::shader::{MaterialShader, ShaderValues};
use super::toon::Toon;
use super::tracks::MaterialTracks;
use crate::error::{Result, ensure};
use crate::model::texture::Texture;
use glam::{Vec3, Vec4};

/// How many sets of texture coordinates a mesh can have.
const UV_SET_COUNT: usize = 2;

pub(crate) const LAYER_MAP_COUNT: usize = 13;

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

/// One of a material's texture slots.
pub(crate) struct MaterialMap<'a> {
    pub texture: Option<&'a Texture>,
    /// Whether the slot holds sRGB colours instead of linear data.
    pub is_srgb: bool,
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

    /// The maps of the layers and of toon shading, in the order of their samplers.
    pub(crate) fn layer_maps(&self) -> [MaterialMap<'_>; LAYER_MAP_COUNT] {
        let specular = self.specular.as_ref();
        let coat = self.clearcoat.as_ref();
        let sheen = self.sheen.as_ref();
        let toon = self.toon.as_ref();
        [
            MaterialMap { texture: specular.and_then(|layer| layer.map.as_ref()), is_srgb: false },
            MaterialMap { texture: specular.and_then(|layer| layer.color_map.as_ref()), is_srgb: true },
            MaterialMap { texture: coat.and_then(|layer| layer.map.as_ref()), is_srgb: false },
            MaterialMap { texture: coat.and_then(|layer| layer.roughness_map.as_ref()), is_srgb: false },
            MaterialMap { texture: coat.and_then(|layer| layer.normal_map.as_ref()), is_srgb: false },
            MaterialMap { texture: sheen.and_then(|layer| layer.color_map.as_ref()), is_srgb: true },
            MaterialMap { texture: sheen.and_then(|layer| layer.roughness_map.as_ref()), is_srgb: false },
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
        self.maps()
            .into_iter()
            .chain(self.layer_maps())
            .filter_map(|map| map.texture)
            .chain(self.values.maps())
    }

    /// The slots of [`Self::maps`] and then those of the layers that the material has.
    pub(crate) fn slots_mut(&mut self) -> Vec<&mut Option<Texture>> {
        let mut slots = vec![
            &mut self.base_color_map,
            &mut self.metallic_roughness_map,
            &mut self.normal_map,
            &mut self.occlusion_map,
            &mut self.emissive_map,
        ];
        if let Some(layer) = &mut self.specular {
            slots.extend([&mut layer.map, &mut layer.color_map]);
        }
        if let Some(layer) = &mut self.clearcoat {
            slots.extend([&mut layer.map, &mut layer.roughness_map, &mut layer.normal_map]);
        }
        if let Some(layer) = &mut self.sheen {
            slots.extend([&mut layer.color_map, &mut layer.roughness_map]);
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

        let layers_are_finite =
            self.specular.iter().all(|layer| layer.color.extend(layer.ior + layer.factor).is_finite())
                && self
                    .clearcoat
                    .iter()
                    .all(|layer| Vec3::new(layer.factor, layer.roughness, layer.normal_scale).is_finite())
                && self.sheen.iter().all(|layer| layer.color.extend(layer.roughness).is_finite());
        ensure!(layers_are_finite, "a factor of a layer is not finite");
        ensure!(self.toon.iter().all(Toon::is_finite), "a factor of the toon shading is not finite");

        for map in self.textures() {
            ensure!(map.uv_set < UV_SET_COUNT, "a map uses UV set {}, but the sets are 0 and 1", map.uv_set);
        }
        Ok(())
    }
}
