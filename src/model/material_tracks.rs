//! The properties of a material that clips and expressions drive. Each of their numbers is a blend shape with no targets, so fades,
//! layers and the host's values all reach them. `rigl/animated_material.glsl` reads them.

use crate::handle::MorphId;
use glam::{Affine2, Vec2};

/// A group of numbers whose blend shapes follow one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum TrackGroup {
    BaseColor,
    Emission,
    /// The UV transform of the map at this place in `Material::maps`.
    Placement(usize),
    /// A UV transform that all maps move towards: its offset and scale, both times its share, and then that share.
    UvTarget,
    Shade,
    Matcap,
    Rim,
    Outline,
}

const GROUP_COUNT: usize = 12;

/// What the blend shapes of each map's transform are called, in the order of `Material::maps`.
const MAP_NAMES: [&str; 5] =
    ["base_color_map", "metallic_roughness_map", "normal_map", "occlusion_map", "emissive_map"];

/// A colour of a material that an [`Expression`](crate::Expression) can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MaterialColor {
    /// The base colour.
    Base,
    /// The light that it gives off.
    Emissive,
    /// The shade colour of its [`Toon`](crate::Toon).
    Shade,
    /// Its matcap colour.
    Matcap,
    /// Its rim colour.
    Rim,
    /// Its outline colour.
    Outline,
}

impl MaterialColor {
    pub(crate) fn group(self) -> TrackGroup {
        match self {
            Self::Base => TrackGroup::BaseColor,
            Self::Emissive => TrackGroup::Emission,
            Self::Shade => TrackGroup::Shade,
            Self::Matcap => TrackGroup::Matcap,
            Self::Rim => TrackGroup::Rim,
            Self::Outline => TrackGroup::Outline,
        }
    }
}

impl TrackGroup {
    /// The groups that stand for a material's own colours.
    pub const COLORS: [Self; 6] =
        [Self::BaseColor, Self::Emission, Self::Shade, Self::Matcap, Self::Rim, Self::Outline];

    /// The names of the group's blend shapes, for a material called `owner`.
    pub fn morph_names(self, owner: &str) -> impl Iterator<Item = String> {
        let property = match self {
            Self::BaseColor => "base_color",
            Self::Emission => "emissive",
            Self::Placement(map) => MAP_NAMES[map],
            Self::UvTarget => "uv_target",
            Self::Shade => "shade_color",
            Self::Matcap => "matcap_color",
            Self::Rim => "rim_color",
            Self::Outline => "outline_color",
        };
        self.components().iter().map(move |component| format!("{owner}.{property}.{component}"))
    }

    pub fn components(self) -> &'static [&'static str] {
        match self {
            Self::BaseColor => &["r", "g", "b", "a"],
            Self::Emission => &["r", "g", "b", "strength"],
            Self::Placement(_) => &["offset_u", "offset_v", "scale_u", "scale_v", "rotation"],
            Self::UvTarget => &["offset_u", "offset_v", "scale_u", "scale_v", "share"],
            Self::Shade | Self::Matcap | Self::Rim | Self::Outline => &["r", "g", "b"],
        }
    }

    fn index(self) -> usize {
        match self {
            Self::BaseColor => 0,
            Self::Emission => 1,
            Self::Placement(map) => 2 + map,
            Self::UvTarget => 7,
            Self::Shade => 8,
            Self::Matcap => 9,
            Self::Rim => 10,
            Self::Outline => 11,
        }
    }
}

/// The first blend shape of each group that is animated.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct MaterialTracks([Option<MorphId>; GROUP_COUNT]);

impl MaterialTracks {
    pub fn set(&mut self, group: TrackGroup, first: MorphId) {
        self.0[group.index()] = Some(first);
    }

    pub fn first(&self, group: TrackGroup) -> Option<MorphId> {
        self.0[group.index()]
    }

    /// `morphs` has what each blend shape has become in another model.
    pub fn renumbered(self, morphs: &[MorphId]) -> Self {
        Self(self.0.map(|first| Some(morphs[first?.index()])))
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// A group's numbers under a pose's weights, if it is animated.
    pub fn values<const N: usize>(&self, group: TrackGroup, weights: &[f32]) -> Option<[f32; N]> {
        weights.get(self.first(group)?.index()..)?.first_chunk().copied()
    }

    /// As `rigl_material_tracks` has them.
    pub fn to_indices(self) -> [i32; GROUP_COUNT] {
        self.0.map(|first| first.map_or(-1, |morph| morph.0 as i32))
    }
}

/// The UV transform of a [`TrackGroup::Placement`]'s numbers, as in `KHR_texture_transform`.
pub(crate) fn uv_transform([offset_u, offset_v, scale_u, scale_v, rotation]: [f32; 5]) -> Affine2 {
    // The angle is counter-clockwise in an image whose v axis points down.
    Affine2::from_scale_angle_translation(
        Vec2::new(scale_u, scale_v),
        -rotation,
        Vec2::new(offset_u, offset_v),
    )
}
