//! What a material shows at one point, in the form that is averaged. `rigl/proxy_material.glsl` reads the result.

use super::surface::Surface;
use crate::mesh::Hit;
use crate::model::material::Material;
use crate::model::texture::Texture;
use crate::model::toon::Toon;
use glam::{Vec2, Vec3, Vec4};

/// Colours are kept as their square roots. Their mean is then close to that of the pixels of a plain 8-bit target.
#[derive(Clone, Copy, Default)]
pub(super) struct Look {
    /// The base colour.
    pub color: Vec3,
    /// The part of it that a material's own colour is multiplied by.
    pub share: Vec3,
    /// Emission, and the rim and matcap of a toon material.
    pub glow: Vec3,
    pub shade: Vec3,
    /// Metallic, roughness and occlusion.
    pub numbers: Vec3,
    pub normal: Vec3,
}

pub(crate) fn square_root(color: Vec3) -> Vec3 {
    color.max(Vec3::ZERO).map(f32::sqrt)
}

impl Look {
    pub fn at(surface: &Surface, hit: &Hit, material: &Material, to_camera: Vec3) -> Self {
        let read =
            |map: &Option<Texture>, is_srgb: bool| read_map(surface, hit, map.as_ref(), is_srgb).truncate();
        let normal = surface.at(&surface.normals, hit).normalize_or(to_camera);
        let normal = if hit.is_back { -normal } else { normal };
        let share = unfactored_color(surface, hit, material).truncate();
        let packed = read(&material.metallic_roughness_map, false);
        let occlusion = 1.0 + material.occlusion_strength * (read(&material.occlusion_map, false).x - 1.0);
        let mut linear = Self {
            color: share * material.base_color.truncate(),
            share,
            glow: material.emissive * read(&material.emissive_map, true),
            shade: Vec3::ZERO,
            numbers: Vec3::new(material.metallic * packed.z, material.roughness * packed.y, occlusion)
                .saturate(),
            normal,
        };

        if let Some(toon) = &material.toon {
            linear.shade = toon.shade_color * read(&toon.shade_map, true);
            linear.glow += rim(toon, normal, to_camera) * read(&toon.rim_map, true);
            if surface.is_hull(hit) {
                let lit = toon.outline_color * toon.outline_lighting.clamp(0.0, 1.0);
                linear.glow = toon.outline_color - lit + lit * linear.glow;
                [linear.color, linear.share, linear.shade] =
                    [linear.color, linear.share, linear.shade].map(|color| color * lit);
            }
        }
        let [color, share, glow, shade] =
            [linear.color, linear.share, linear.glow, linear.shade].map(square_root);
        Self { color, share, glow, shade, ..linear }
    }

    pub fn add(&mut self, other: &Self, weight: f32) {
        self.color += other.color * weight;
        self.glow += other.glow * weight;
        self.shade += other.shade * weight;
        self.numbers += other.numbers * weight;
        self.normal += other.normal * weight;
    }
}

pub(super) fn alpha_at(surface: &Surface, hit: &Hit, material: &Material) -> f32 {
    material.base_color.w * unfactored_color(surface, hit, material).w
}

fn unfactored_color(surface: &Surface, hit: &Hit, material: &Material) -> Vec4 {
    let of_vertices = if material.toon.is_some() { Vec4::ONE } else { surface.at(&surface.colors, hit) };
    of_vertices * read_map(surface, hit, material.base_color_map.as_ref(), true)
}

fn read_map(surface: &Surface, hit: &Hit, map: Option<&Texture>, is_srgb: bool) -> Vec4 {
    map.map_or(Vec4::ONE, |map| map.sample(surface.at(&surface.uvs[map.uv_set], hit), is_srgb))
}

/// As in `rigl/toon_surface.glsl`.
fn rim(toon: &Toon, normal: Vec3, to_camera: Vec3) -> Vec3 {
    let turned_away = (1.0 - normal.dot(to_camera) + toon.rim_lift).clamp(0.0, 1.0);
    let right = Vec3::new(to_camera.z, 0.0, -to_camera.x).normalize_or(Vec3::X);
    let on_ball = 0.5 + 0.495 * Vec2::new(right.dot(normal), -to_camera.cross(right).dot(normal));
    let matcap = toon.matcap_map.as_ref().map_or(Vec3::ZERO, |map| map.sample(on_ball, true).truncate());
    toon.rim_color * turned_away.powf(toon.rim_power.max(1e-5)) + toon.matcap_color * matcap
}
