//! The uniforms of a material.

use super::uniforms::flag;
use crate::handle::MaterialId;
use crate::model::{AlphaMode, LAYER_MAP_COUNT, Material, Outline, Texture, Toon};
use crate::pose::to_rows;
use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Affine3A, Vec2, Vec3, Vec4};

/// `rigl_material` in `material.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MaterialUniforms {
    base_color: Vec4,
    emissive: Vec3,
    alpha_cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    unlit: f32,
    normal_mapped: f32,
    glows: f32,
    padding: f32,
    /// The UV transform of each map, in the order of `Material::maps`.
    uv_transforms: [[Vec4; 2]; 5],
}

/// `lit` is false for what has no surface to light.
pub(crate) fn material_uniforms(material: &Material, lit: bool) -> [Vec4; 14] {
    let alpha_cutoff = match material.alpha_mode {
        AlphaMode::Mask(cutoff) => cutoff,
        _ => 0.0,
    };

    bytemuck::cast(MaterialUniforms {
        base_color: material.base_color,
        emissive: material.emissive,
        alpha_cutoff,
        metallic: material.metallic,
        roughness: material.roughness,
        normal_scale: material.normal_scale,
        occlusion_strength: material.occlusion_strength,
        unlit: flag(material.unlit || !lit),
        normal_mapped: flag(material.normal_map.is_some()),
        glows: flag(!lit && !material.unlit),
        padding: 0.0,
        uv_transforms: material.maps().map(|map| uv_transform_rows(map.texture)),
    })
}

/// The two rows of a map's UV transform, each with the UV set in `w`.
fn uv_transform_rows(map: Option<&Texture>) -> [Vec4; 2] {
    let transform = map.map_or(Affine2::IDENTITY, |map| map.transform);
    let uv_set = map.map_or(0, |map| map.uv_set);

    let row = |axis| transform.matrix2.row(axis).extend(transform.translation[axis]).extend(uv_set as f32);
    [row(0), row(1)]
}

/// `rigl_material_layers` in `layers.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LayerUniforms {
    specular_color: Vec3,
    specular_factor: f32,
    ior_reflectance: f32,
    coat_factor: f32,
    coat_roughness: f32,
    coat_normal_scale: f32,
    sheen_color: Vec3,
    sheen_roughness: f32,
    /// In the order of `Material::layer_maps`.
    uv_transforms: [[Vec4; 2]; LAYER_MAP_COUNT],
}

pub(crate) fn layer_uniforms(material: &Material) -> [Vec4; 3 + 2 * LAYER_MAP_COUNT] {
    let specular = material.specular.clone().unwrap_or_default();
    let coat = material.clearcoat.clone().unwrap_or_default();
    let sheen = material.sheen.clone().unwrap_or_default();
    let ior = specular.ior.max(0.0);
    bytemuck::cast(LayerUniforms {
        specular_color: specular.color.max(Vec3::ZERO),
        specular_factor: share(specular.factor),
        ior_reflectance: ((ior - 1.0) / (ior + 1.0)).powi(2),
        coat_factor: share(coat.factor),
        coat_roughness: share(coat.roughness),
        coat_normal_scale: coat.normal_scale,
        sheen_color: sheen.color.map(share),
        sheen_roughness: share(sheen.roughness),
        uv_transforms: material.layer_maps().map(|map| uv_transform_rows(map.texture)),
    })
}

fn share(factor: f32) -> f32 {
    factor.clamp(0.0, 1.0)
}

/// `rigl_toon` in `toon_material.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ToonUniforms {
    shade_color: Vec3,
    shift: f32,
    matcap_color: Vec3,
    shift_scale: f32,
    rim_color: Vec3,
    sharpness: f32,
    outline_color: Vec3,
    outline_lighting: f32,
    rim_power: f32,
    rim_lift: f32,
    rim_lighting: f32,
    ambient_evenness: f32,
    uv_scroll: Vec2,
    uv_spin: f32,
    padding: f32,
}

pub(crate) fn toon_uniforms(toon: &Toon) -> [Vec4; 6] {
    bytemuck::cast(ToonUniforms {
        shade_color: toon.shade_color,
        shift: toon.shift,
        matcap_color: toon.matcap_color,
        shift_scale: toon.shift_scale,
        rim_color: toon.rim_color,
        sharpness: share(toon.sharpness),
        outline_color: toon.outline_color,
        outline_lighting: share(toon.outline_lighting),
        rim_power: toon.rim_power.max(1e-5),
        rim_lift: toon.rim_lift,
        rim_lighting: share(toon.rim_lighting),
        ambient_evenness: share(toon.ambient_evenness),
        uv_scroll: toon.uv_scroll,
        uv_spin: toon.uv_spin,
        padding: 0.0,
    })
}

/// `rigl_outline` in `outline.glsl`.
pub(crate) fn outline_uniforms(toon: &Toon) -> [Vec4; 3] {
    let widths = match toon.outline {
        Outline::OnScreen { width, max_distance } => Vec4::new(0.0, width, max_distance.min(f32::MAX), 0.0),
        outline => Vec4::X * outline.width(),
    };
    let [u_row, v_row] = uv_transform_rows(toon.outline_map.as_ref());
    [widths, u_row, v_row]
}

/// `rigl_identity` in `identity.glsl`, for a mesh that `to_rest` takes to model space.
pub(crate) fn identity_uniforms(to_rest: &Affine3A, material: MaterialId) -> [[f32; 4]; 4] {
    let [x, y, z] = to_rows(to_rest);
    [x, y, z, [material.index() as f32, 0.0, 0.0, 0.0]]
}
