//! The uniforms of a material.

use super::uniforms::flag;
use crate::handle::MaterialId;
use crate::model::{AlphaMode, LAYER_MAP_COUNT, Material, Texture};
use crate::pose::to_rows;
use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Affine3A, Vec3, Vec4};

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
pub(crate) fn layer_uniforms(material: &Material) -> [Vec4; 3 + 2 * LAYER_MAP_COUNT] {
    let mut vectors = [Vec4::ZERO; 3 + 2 * LAYER_MAP_COUNT];
    let (factors, uv_transforms) = vectors.split_at_mut(3);
    let share = |factor: f32| factor.clamp(0.0, 1.0);
    if let Some(coat) = &material.clearcoat {
        factors[1] = Vec4::new(0.0, share(coat.factor), share(coat.roughness), coat.normal_scale);
    }
    if let Some(specular) = &material.specular {
        let ior = specular.ior.max(0.0);
        factors[0] = specular.color.max(Vec3::ZERO).extend(share(specular.factor));
        factors[1].x = ((ior - 1.0) / (ior + 1.0)).powi(2);
    }
    if let Some(sheen) = &material.sheen {
        factors[2] = sheen.color.extend(sheen.roughness).map(share);
    }
    uv_transforms
        .copy_from_slice(material.layer_maps().map(|map| uv_transform_rows(map.texture)).as_flattened());
    vectors
}

/// `rigl_identity` in `identity.glsl`, for a mesh that `to_rest` takes to model space.
pub(crate) fn identity_uniforms(to_rest: &Affine3A, material: MaterialId) -> [[f32; 4]; 4] {
    let [x, y, z] = to_rows(to_rest);
    [x, y, z, [material.index() as f32, 0.0, 0.0, 0.0]]
}
