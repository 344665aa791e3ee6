//! The values of rigl's own uniforms, laid out as the shaders read them.

use crate::error::{Result, ensure};
use crate::gl::Gl;
use crate::model::{AlphaMode, Material, Texture};
use crate::scene::Lighting;
use crate::visibility::View;
use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Mat4, Vec3, Vec4};

const MAX_POINT_LIGHTS: usize = 8;

/// Vertex uniform vectors that are not bones: the view, the addressing, and a few for the driver.
const RESERVED_VECTORS: usize = 16;

/// Some drivers report limits that are far more than is worth setting for one draw.
const MAX_VECTORS: usize = 4096;

const COMPONENTS_PER_VECTOR: usize = 4;

/// A bone is the three rows of an affine matrix.
const VECTORS_PER_BONE: usize = 3;

/// How many bones the uniform array holds.
pub(crate) fn bone_capacity(gl: &Gl) -> usize {
    let vectors = gl.capabilities.vertex_uniform_components / COMPONENTS_PER_VECTOR;
    let vectors_for_bones = vectors.min(MAX_VECTORS).saturating_sub(RESERVED_VECTORS);
    vectors_for_bones / VECTORS_PER_BONE
}

/// Where a draw finds its data: `rigl_addressing` in `attributes.glsl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Addressing {
    /// The bone of the model from which the batch's bone indices count.
    pub first_bone: i32,
    /// The texel of a record at which the morph weights begin.
    pub morph_weights: i32,
    /// The table texels of one morph offset.
    pub morph_stride: i32,
    /// The base-2 logarithm of the table texture's width.
    pub table_shift: i32,
    /// The texels of one record.
    pub record_size: i32,
    /// The texels of one palette.
    pub palette_size: i32,
    /// The table texel at which the palette slots of a split batch begin.
    pub slots: i32,
    /// The batch, and above 16 bits the level of detail, for `overlay.frag`.
    pub label: i32,
    /// The texels of a record that have the flash, and the colour of the draw's material.
    pub flash: i32,
    pub material_color: i32,
    pub padding: [i32; 2],
}

/// `rigl_view` in `view.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ViewUniforms {
    to_clip: Mat4,
    previous_to_clip: Mat4,
    eye: Vec3,
    linear_output: f32,
    backward: Vec3,
    orthographic: f32,
    /// The depth of the near plane, -1 or 1, if the shader is to hold vertices behind it; else 0.
    clamping_plane: f32,
    padding: Vec3,
}

pub(crate) fn view_uniforms(gl: &Gl, view: &View) -> [Vec4; 11] {
    // Shaders work with positions that are relative to the eye.
    let eye = view.eye();
    let to_world = Mat4::from_translation(eye);
    let previous_view = view.previous_view.unwrap_or(view.view);
    let previous_projection = view.previous_projection.unwrap_or(view.projection);
    let near_plane = if view.reversed_depth { 1.0 } else { -1.0 };
    let clamps_in_shader = !view.near_plane_culls && !gl.capabilities.depth_clamp;

    bytemuck::cast(ViewUniforms {
        to_clip: view.projection * (view.view * to_world),
        previous_to_clip: previous_projection * (previous_view * to_world),
        eye,
        linear_output: flag(view.linear_output),
        backward: view.backward(),
        orthographic: flag(view.is_orthographic()),
        clamping_plane: if clamps_in_shader { near_plane } else { 0.0 },
        padding: Vec3::ZERO,
    })
}

/// `rigl_lights` in `lighting.glsl`. The `w` of each `Vec4` is padding.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LightUniforms {
    to_sun: Vec3,
    point_count: f32,
    sun: Vec4,
    sky: Vec4,
    ground: Vec4,
    points: [PointLightUniforms; MAX_POINT_LIGHTS],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PointLightUniforms {
    from_eye: Vec4,
    color: Vec4,
}

pub(crate) fn light_uniforms(lighting: &Lighting, view: &View) -> Result<[Vec4; 4 + 2 * MAX_POINT_LIGHTS]> {
    let count = lighting.points.len();
    ensure!(
        count <= MAX_POINT_LIGHTS,
        "`Lighting::points` has {count} lights, and the limit is {MAX_POINT_LIGHTS}"
    );

    let mut points = [PointLightUniforms::zeroed(); MAX_POINT_LIGHTS];
    for (point, light) in points.iter_mut().zip(&lighting.points) {
        point.from_eye = (light.position - view.eye()).extend(0.0);
        point.color = light.color.extend(0.0);
    }

    Ok(bytemuck::cast(LightUniforms {
        to_sun: lighting.sun_direction.normalize_or_zero(),
        point_count: count as f32,
        sun: lighting.sun.extend(0.0),
        sky: lighting.sky.extend(0.0),
        ground: lighting.ground.extend(0.0),
        points,
    }))
}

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

/// A boolean as a component of a `vec4`.
fn flag(is_set: bool) -> f32 {
    if is_set { 1.0 } else { 0.0 }
}
