//! Toon shading, as in VRM's MToon.

use super::texture::Texture;
use glam::{Vec2, Vec3};

/// How wide a toon material's outline is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Outline {
    /// It has none.
    #[default]
    None,
    /// This many of the model's units.
    InModel(f32),
    /// A share of the viewport's height.
    OnScreen {
        /// That share.
        width: f32,
        /// Beyond this distance from the camera, it shrinks with the model. It may be infinite.
        max_distance: f32,
    },
}

/// Two tones with a rim and an outline, in place of metallic-roughness shading. The lit tone is the material's base colour,
/// and vertex colours are ignored. The defaults are those of `VRMC_materials_mtoon`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Toon {
    /// The colour of the side that faces away from a light.
    pub shade_color: Vec3,
    /// The shade colour in sRGB.
    pub shade_map: Option<Texture>,
    /// Moves the border between the tones, from -1, all shade, to 1, all lit.
    pub shift: f32,
    /// Its red, times `shift_scale`, is added to `shift`.
    pub shift_map: Option<Texture>,
    /// Scales `shift_map`.
    pub shift_scale: f32,
    /// How sharp that border is, from 0 to 1.
    pub sharpness: f32,
    /// How evenly the light of the surroundings falls on all sides, from 0 to 1.
    pub ambient_evenness: f32,
    /// Multiplies `matcap_map`.
    pub matcap_color: Vec3,
    /// A picture of a lit ball in sRGB, which is added by the normal as the camera sees it.
    pub matcap_map: Option<Texture>,
    /// What is added where the surface turns away from the camera.
    pub rim_color: Vec3,
    /// The higher it is, the thinner the rim.
    pub rim_power: f32,
    /// Widens the rim.
    pub rim_lift: f32,
    /// How much the scene's light multiplies the rim and the matcap, from 0 to 1.
    pub rim_lighting: f32,
    /// Multiplies the rim and the matcap, in sRGB.
    pub rim_map: Option<Texture>,
    /// The width of the outline, which [`Pass::outlines`](crate::Pass::outlines) draws.
    pub outline: Outline,
    /// Its green multiplies that width.
    pub outline_map: Option<Texture>,
    /// The colour of the outline.
    pub outline_color: Vec3,
    /// How much the shaded surface multiplies that colour, from 0 to 1.
    pub outline_lighting: f32,
    /// How far the UVs of all maps move in a second of the scene's clock.
    pub uv_scroll: Vec2,
    /// How far they turn about (0.5, 0.5) in a second.
    pub uv_spin: f32,
    /// Its blue multiplies both speeds.
    pub uv_speed_map: Option<Texture>,
}

impl Default for Toon {
    fn default() -> Self {
        Self {
            shade_color: Vec3::ZERO,
            shade_map: None,
            shift: 0.0,
            shift_map: None,
            shift_scale: 1.0,
            sharpness: 0.9,
            ambient_evenness: 0.9,
            matcap_color: Vec3::ONE,
            matcap_map: None,
            rim_color: Vec3::ZERO,
            rim_power: 5.0,
            rim_lift: 0.0,
            rim_lighting: 1.0,
            rim_map: None,
            outline: Outline::None,
            outline_map: None,
            outline_color: Vec3::ZERO,
            outline_lighting: 1.0,
            uv_scroll: Vec2::ZERO,
            uv_spin: 0.0,
            uv_speed_map: None,
        }
    }
}

impl Outline {
    pub(crate) fn width(self) -> f32 {
        match self {
            Self::None => 0.0,
            Self::InModel(width) | Self::OnScreen { width, .. } => width,
        }
    }
}

impl Toon {
    pub(crate) fn moves_uvs(&self) -> bool {
        self.uv_scroll != Vec2::ZERO || self.uv_spin != 0.0
    }

    pub(super) fn is_finite(&self) -> bool {
        let vectors = [
            self.shade_color,
            self.matcap_color,
            self.rim_color,
            self.outline_color,
            self.uv_scroll.extend(self.uv_spin),
        ];
        let shading = [self.shift, self.shift_scale, self.sharpness, self.ambient_evenness];
        let edges =
            [self.rim_power, self.rim_lift, self.rim_lighting, self.outline.width(), self.outline_lighting];
        vectors.iter().all(|vector| vector.is_finite())
            && shading.iter().chain(&edges).all(|number| number.is_finite())
    }
}
