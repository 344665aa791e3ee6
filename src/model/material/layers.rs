//! What glTF's material extensions add. They show only under [`Lighting::material_layers`](crate::Lighting).

use crate::model::texture::Texture;
use glam::Vec3;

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
