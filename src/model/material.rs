//! Metallic-roughness materials, as in glTF.

use super::texture::Texture;
use crate::error::{Result, ensure};
use glam::{Vec3, Vec4};

/// How many sets of texture coordinates a mesh can have.
const UV_SET_COUNT: usize = 2;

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
        }
    }

    pub(crate) fn is_blended(&self) -> bool {
        self.alpha_mode == AlphaMode::Blend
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

    pub(crate) fn validate(&self) -> Result<()> {
        let factors = Vec4::new(self.metallic, self.roughness, self.normal_scale, self.occlusion_strength);
        ensure!(
            factors.is_finite() && self.base_color.is_finite() && self.emissive.is_finite(),
            "a factor is not finite"
        );

        for map in self.maps() {
            let Some(map) = map.texture else { continue };
            ensure!(map.uv_set < UV_SET_COUNT, "a map uses UV set {}, but the sets are 0 and 1", map.uv_set);
        }
        Ok(())
    }
}
