//! The properties of a material that clips drive. Each of their numbers is a blend shape with no targets, so fades,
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
}

impl TrackGroup {
    pub fn components(self) -> &'static [&'static str] {
        match self {
            Self::BaseColor => &["r", "g", "b", "a"],
            Self::Emission => &["r", "g", "b", "strength"],
            Self::Placement(_) => &["offset_u", "offset_v", "scale_u", "scale_v", "rotation"],
        }
    }

    fn index(self) -> usize {
        match self {
            Self::BaseColor => 0,
            Self::Emission => 1,
            Self::Placement(map) => 2 + map,
        }
    }
}

/// The first blend shape of each group that is animated.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct MaterialTracks([Option<MorphId>; 8]);

impl MaterialTracks {
    pub fn set(&mut self, group: TrackGroup, first: MorphId) {
        self.0[group.index()] = Some(first);
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// A group's numbers under a pose's weights, if it is animated.
    pub fn values<const N: usize>(&self, group: TrackGroup, weights: &[f32]) -> Option<[f32; N]> {
        weights.get(self.0[group.index()]?.index()..)?.first_chunk().copied()
    }

    /// As `rigl_material_tracks` has them.
    pub fn to_indices(self) -> [i32; 8] {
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
