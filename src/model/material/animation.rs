//! A material's properties as the numbers of its tracks, and back.

use super::properties::Material;
use super::tracks::{TrackGroup, uv_transform};
use glam::{Affine2, Mat2, Vec2, Vec3};

impl Material {
    /// The numbers of a colour's group, and zeros for any other.
    pub(crate) fn numbers(&self, group: TrackGroup) -> [f32; 5] {
        let [red, green, blue, fourth] = match (group, &self.toon) {
            (TrackGroup::BaseColor, _) => self.base_color.into(),
            (TrackGroup::Emission, _) => self.emissive.extend(1.0).into(),
            (TrackGroup::Shade, Some(toon)) => toon.shade_color.extend(0.0).into(),
            (TrackGroup::Matcap, Some(toon)) => toon.matcap_color.extend(0.0).into(),
            (TrackGroup::Rim, Some(toon)) => toon.rim_color.extend(0.0).into(),
            (TrackGroup::Outline, Some(toon)) => toon.outline_color.extend(0.0).into(),
            _ => [0.0; 4],
        };
        [red, green, blue, fourth, 0.0]
    }

    /// Sets the animated properties to their values under a pose's blend-shape weights.
    pub(crate) fn apply_tracks(&mut self, weights: &[f32]) {
        let tracks = self.tracks;
        if let Some(color) = tracks.values(TrackGroup::BaseColor, weights) {
            self.base_color = color.into();
        }
        if let Some([red, green, blue, strength]) = tracks.values(TrackGroup::Emission, weights) {
            self.emissive = Vec3::new(red, green, blue) * strength;
        }
        if let Some(toon) = &mut self.toon {
            for (color, group) in [
                (&mut toon.shade_color, TrackGroup::Shade),
                (&mut toon.matcap_color, TrackGroup::Matcap),
                (&mut toon.rim_color, TrackGroup::Rim),
                (&mut toon.outline_color, TrackGroup::Outline),
            ] {
                *color = tracks.values(group, weights).map_or(*color, Vec3::from);
            }
        }

        let core_map_count = self.maps().len();
        for (map, slot) in self.slots_mut().into_iter().enumerate() {
            let Some(texture) = slot else { continue };
            if map < core_map_count
                && let Some(numbers) = tracks.values(TrackGroup::Placement(map), weights)
            {
                texture.transform = uv_transform(numbers);
            }
            if let Some(numbers) = tracks.values(TrackGroup::UvTarget, weights) {
                texture.transform = towards_target(texture.transform, numbers);
            }
        }
    }
}

fn towards_target(own: Affine2, [offset_u, offset_v, scale_u, scale_v, share]: [f32; 5]) -> Affine2 {
    Affine2 {
        matrix2: own.matrix2 * (1.0 - share) + Mat2::from_diagonal(Vec2::new(scale_u, scale_v)),
        translation: own.translation * (1.0 - share) + Vec2::new(offset_u, offset_v),
    }
}
