//! Uniform values, in the layouts of `glsl/`.

use crate::error::{Result, ensure};
use crate::gl::Gl;
use crate::model::{AlphaMode, Material};
use crate::scene::Lighting;
use crate::visibility::View;
use glam::{Affine2, Mat4, Vec4};

const MOST_POINT_LIGHTS: usize = 8;

/// Vertex uniform vectors that are not bones: the view, the addressing, and a few for the driver.
const RESERVED_VECTORS: usize = 16;

/// Some drivers report limits that are far more than is worth setting for one draw.
const MOST_VECTORS: usize = 4096;

/// How many bones the uniform array holds.
pub(crate) fn bone_capacity(gl: &Gl) -> usize {
    (gl.capabilities.vertex_uniform_components / 4).min(MOST_VECTORS).saturating_sub(RESERVED_VECTORS) / 3
}

/// Where a draw finds its data, in texels. See `glsl/attributes.glsl`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Addressing {
    pub first_bone: i32,
    pub morph_weights: i32,
    pub morph_stride: i32,
    pub table_shift: i32,
    pub record_size: i32,
    pub palette_size: i32,
    pub slots: i32,
    /// The batch, and above 16 bits the level of detail, for `glsl/overlay.frag`.
    pub label: i32,
}

/// See `glsl/view.glsl`.
pub(crate) fn view_uniforms(view: &View) -> [Vec4; 10] {
    let eye = view.eye();
    let clip = |view: Mat4, projection: Mat4| projection * (view * Mat4::from_translation(eye));
    let now = clip(view.view, view.projection);
    let before =
        clip(view.previous_view.unwrap_or(view.view), view.previous_projection.unwrap_or(view.projection));
    let mut vectors = [Vec4::ZERO; 10];
    vectors[..8].copy_from_slice(bytemuck::cast_slice(&[now, before]));
    vectors[8] = eye.extend(view.linear_output.into());
    vectors[9] = view.backward().extend(view.is_orthographic().into());
    vectors
}

/// See `glsl/lighting.glsl`.
pub(crate) fn light_uniforms(lighting: &Lighting, view: &View) -> Result<[Vec4; 4 + 2 * MOST_POINT_LIGHTS]> {
    let count = lighting.points.len();
    ensure!(
        count <= MOST_POINT_LIGHTS,
        "`Lighting::points` has {count} lights, and the limit is {MOST_POINT_LIGHTS}"
    );
    let points = lighting.points.iter().flat_map(|light| [light.position - view.eye(), light.color]);
    let mut all = [lighting.sun_direction.normalize_or_zero(), lighting.sun, lighting.sky, lighting.ground]
        .into_iter()
        .chain(points);
    Ok(std::array::from_fn(|_| all.next().unwrap_or_default().extend(count as f32)))
}

/// See `glsl/material.glsl`. `lit` is false for what has no surface to light.
pub(crate) fn material_uniforms(material: &Material, lit: bool) -> [Vec4; 14] {
    let cutoff = if let AlphaMode::Mask(cutoff) = material.alpha_mode { cutoff } else { 0.0 };
    let mut vectors = [Vec4::ZERO; 14];
    vectors[0] = material.base_color;
    vectors[1] = material.emissive.extend(cutoff);
    vectors[2] =
        Vec4::new(material.metallic, material.roughness, material.normal_scale, material.occlusion_strength);
    vectors[3] = Vec4::new((material.unlit || !lit).into(), material.normal_map.is_some().into(), 0.0, 0.0);
    for ((map, _), rows) in material.maps().into_iter().zip(vectors[4..].chunks_exact_mut(2)) {
        let (transform, set) = map.map_or((Affine2::IDENTITY, 0), |map| (map.transform, map.uv_set));
        for (axis, row) in rows.iter_mut().enumerate() {
            *row = transform.matrix2.row(axis).extend(transform.translation[axis]).extend(set as f32);
        }
    }
    vectors
}
