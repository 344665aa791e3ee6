//! The properties of a material that clips and expressions drive. `rigl/animated_material.glsl` reads them.

use crate::anim::MaterialProperty;
use crate::handle::ChannelId;
use glam::{Affine2, Vec2};

const PROPERTY_COUNT: usize = 12;

/// The first channel of each property that is animated.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct MaterialTracks([Option<ChannelId>; PROPERTY_COUNT]);

impl MaterialTracks {
    pub fn set(&mut self, property: MaterialProperty, first: ChannelId) {
        self.0[place_of(property)] = Some(first);
    }

    pub fn first(&self, property: MaterialProperty) -> Option<ChannelId> {
        self.0[place_of(property)]
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// A property's numbers among a pose's channels, if it is animated.
    pub fn values<const N: usize>(&self, property: MaterialProperty, channels: &[f32]) -> Option<[f32; N]> {
        channels.get(self.first(property)?.index()..)?.first_chunk().copied()
    }

    /// As `rigl_material_tracks` has them.
    pub fn to_indices(self) -> [i32; PROPERTY_COUNT] {
        self.0.map(|first| first.map_or(-1, |channel| channel.0 as i32))
    }
}

fn place_of(property: MaterialProperty) -> usize {
    match property {
        MaterialProperty::BaseColor => 0,
        MaterialProperty::Emission => 1,
        MaterialProperty::Placement(map) => 2 + usize::from(map),
        MaterialProperty::UvTarget => 7,
        MaterialProperty::Shade => 8,
        MaterialProperty::Matcap => 9,
        MaterialProperty::Rim => 10,
        MaterialProperty::Outline => 11,
    }
}

/// The UV transform of a [`MaterialProperty::Placement`]'s numbers, as in `KHR_texture_transform`.
pub(crate) fn uv_transform([offset_u, offset_v, scale_u, scale_v, rotation]: [f32; 5]) -> Affine2 {
    // The angle is counter-clockwise in an image whose v axis points down.
    Affine2::from_scale_angle_translation(
        Vec2::new(scale_u, scale_v),
        -rotation,
        Vec2::new(offset_u, offset_v),
    )
}
