//! The optional parts of a program that makes pixels. Each is a macro in GLSL, so what is not used costs nothing.

use crate::light::{Lighting, ToneMapping};
use crate::model::{AlphaMode, Material, OPTIONAL_MAP_COUNT, Toon};
use crate::render::pass::{Pass, Translucency};
use crate::shader::ShaderSource;
use std::ops::BitOr;

#[derive(Clone, Copy)]
pub(crate) enum Feature {
    Masked,
    Blended,
    BlendedDepth,
    Stippled,
    Coverage,
    Fading,
    Identity,
    AnimatedMaterial,
    MorphedSurface,
    Shadows,
    Environment,

    PbrNeutral,
    Specular,
    Coat,
    Sheen,
    Toon,
    Scrolling,
    Outline,
    Proxy,
    Dressed,
}

const MACROS: [(Feature, &str); 20] = [
    (Feature::Masked, "RIGL_MASKED"),
    (Feature::Blended, "RIGL_BLENDED"),
    (Feature::BlendedDepth, "RIGL_BLENDED_DEPTH"),
    (Feature::Stippled, "RIGL_STIPPLED"),
    (Feature::Coverage, "RIGL_COVERAGE"),
    (Feature::Fading, "RIGL_FADING"),
    (Feature::Identity, "RIGL_IDENTITY"),
    (Feature::AnimatedMaterial, "RIGL_ANIMATED_MATERIAL"),
    (Feature::MorphedSurface, "RIGL_MORPHED_SURFACE"),
    (Feature::Shadows, "RIGL_SHADOWS"),
    (Feature::Environment, "RIGL_ENVIRONMENT"),
    (Feature::PbrNeutral, "RIGL_PBR_NEUTRAL"),
    (Feature::Specular, "RIGL_SPECULAR"),
    (Feature::Coat, "RIGL_COAT"),
    (Feature::Sheen, "RIGL_SHEEN"),
    (Feature::Toon, "RIGL_TOON"),
    (Feature::Scrolling, "RIGL_SCROLLING"),
    (Feature::Outline, "RIGL_OUTLINE"),
    (Feature::Proxy, "RIGL_PROXY"),
    (Feature::Dressed, "RIGL_DRESSED"),
];

/// The samplers of `Material::optional_maps`. In capitals, each is the macro that says that a material has that map.
pub(super) const OPTIONAL_SAMPLERS: [&str; OPTIONAL_MAP_COUNT] = [
    "rigl_specular_map",
    "rigl_specular_color_map",
    "rigl_coat_map",
    "rigl_coat_roughness_map",
    "rigl_coat_normal_map",
    "rigl_sheen_color_map",
    "rigl_sheen_roughness_map",
    "rigl_shade_map",
    "rigl_shift_map",
    "rigl_matcap_map",
    "rigl_rim_map",
    "rigl_outline_map",
    "rigl_uv_speed_map",
];

/// A bit for each [`Feature`], and then one for each map of a lobe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Features(u64);

impl BitOr for Features {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Features {
    #[must_use]
    pub fn with(self, feature: Feature, is_on: bool) -> Self {
        Self(self.0 | u64::from(is_on) << feature as u32)
    }

    pub fn has(self, feature: Feature) -> bool {
        self.0 & 1 << feature as u32 != 0
    }

    pub fn of_light(lighting: &Lighting, has_shadow_maps: bool) -> Self {
        Self::default()
            .with(Feature::Shadows, has_shadow_maps && lighting.shadows.is_some())
            .with(Feature::Environment, lighting.environment.is_some())
            .with(Feature::PbrNeutral, lighting.tone_mapping == ToneMapping::PbrNeutral)
    }

    /// What a material's alpha does in a pass.
    pub fn of_alpha(material: &Material, pass: &Pass) -> Self {
        let is_blended = material.is_blended();
        Self::default()
            .with(Feature::Masked, matches!(material.alpha_mode, AlphaMode::Mask(_)))
            .with(Feature::Blended, is_blended)
            .with(Feature::BlendedDepth, is_blended && pass.translucency == Translucency::Discarded)
            .with(Feature::Stippled, is_blended && pass.translucency == Translucency::Stippled)
            .with(Feature::Coverage, pass.uses_coverage())
    }

    pub fn of_lobes(material: &Material) -> Self {
        Self::of_maps(material)
            .with(Feature::Specular, material.specular.is_some())
            .with(Feature::Coat, material.clearcoat.is_some())
            .with(Feature::Sheen, material.sheen.is_some())
    }

    pub fn of_toon(material: &Material, toon: &Toon) -> Self {
        Self::of_maps(material).with(Feature::Toon, true).with(Feature::Scrolling, toon.moves_uvs())
    }

    fn of_maps(material: &Material) -> Self {
        let mut features = Self::default();
        for (index, map) in material.optional_maps().iter().enumerate() {
            features.0 |= u64::from(map.texture.is_some()) << (MACROS.len() + index);
        }
        features
    }

    /// Defines the macro of each feature. That of a lobe's map is the map's index.
    pub fn define(self, mut source: ShaderSource) -> ShaderSource {
        for (feature, name) in MACROS {
            if self.has(feature) {
                source = source.with_define(name, 1);
            }
        }
        for (index, sampler) in OPTIONAL_SAMPLERS.iter().enumerate() {
            if self.0 & 1 << (MACROS.len() + index) != 0 {
                source = source.with_define(&sampler.to_uppercase(), index);
            }
        }
        source
    }
}
