//! The uniforms of the view, the light, a material and a draw's addresses, laid out as the shaders read them.

use crate::error::Result;
use crate::gl::Gl;
use crate::handle::MaterialId;
use crate::light::{Lighting, MAX_LIGHTS};
use crate::model::{AlphaMode, Material, OPTIONAL_MAP_COUNT, Outline, Texture, Toon};
use crate::pose::to_rows;
use crate::visibility::View;
use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Affine3A, Mat4, Vec2, Vec3, Vec4};
use std::f32::consts::TAU;

/// Vertex uniform vectors that are not bones: the view, the addressing, the identity, 12 for a vertex hook, and two for
/// the driver.
const RESERVED_VECTORS: usize = 32;
/// Some drivers report limits that are far more than is worth setting for one draw.
const MAX_VECTORS: usize = 4096;
/// The clock that shaders see starts again after this many seconds, before a float becomes too coarse for it.
const TIME_PERIOD: f64 = 3600.0;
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
    pub channels: i32,
    /// The table texels of one morph offset, or 0 if all the draw's shapes are at weight 0.
    pub morph_stride: i32,
    /// The base-2 logarithm of the table texture's width.
    pub table_shift: i32,
    /// The texels of one record.
    pub record_size: i32,
    /// The texels of one palette.
    pub palette_size: i32,
    /// The table texel at which the palette slots of a split batch begin. For outfits, how many bones the body has.
    pub slots: i32,
    /// The batch, and above 16 bits the level of detail, for `overlay.frag`.
    pub label: i32,
    /// The texels of a record that have the flash, and the colour of the draw's material.
    pub flash: i32,
    pub material_color: i32,
    /// The materials of which a proxy's vertices know their shares.
    pub first_material: i32,
    pub material_count: i32,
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
    exposure: f32,
    time: f32,
    padding: f32,
}

pub(crate) fn view_uniforms(gl: &Gl, view: &View, exposure: f32, time: f64) -> [Vec4; 11] {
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
        exposure,
        time: (time % TIME_PERIOD) as f32,
        padding: 0.0,
    })
}

/// A boolean as a component of a `vec4`.
pub(super) fn flag(is_set: bool) -> f32 {
    if is_set { 1.0 } else { 0.0 }
}

/// `rigl_lights`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LightUniforms {
    to_sun: Vec3,
    point_count: f32,
    sun: Vec3,
    spot_count: f32,
    sky: Vec3,
    environment_intensity: f32,
    ground: Vec3,
    environment_turns: f32,
    points: [PointLightUniforms; MAX_LIGHTS],
}

/// The `w` of each is padding.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PointLightUniforms {
    from_eye: Vec4,
    color: Vec4,
}

pub(crate) fn light_uniforms(lighting: &Lighting, view: &View) -> Result<[Vec4; 4 + 2 * MAX_LIGHTS]> {
    lighting.validate_lamps()?;

    let mut points = [PointLightUniforms::zeroed(); MAX_LIGHTS];
    for (point, light) in points.iter_mut().zip(&lighting.points) {
        point.from_eye = (light.position - view.eye()).extend(0.0);
        point.color = light.color.extend(0.0);
    }

    Ok(bytemuck::cast(LightUniforms {
        to_sun: lighting.sun_direction.normalize_or_zero(),
        point_count: lighting.points.len() as f32,
        sun: lighting.sun,
        spot_count: lighting.spots.len() as f32,
        sky: lighting.sky,
        environment_intensity: lighting.environment_intensity,
        ground: lighting.ground,
        environment_turns: lighting.environment_rotation / TAU,
        points,
    }))
}

/// `rigl_spots`.
pub(crate) fn spot_uniforms(lighting: &Lighting, view: &View) -> [[Vec4; 3]; MAX_LIGHTS] {
    let mut spots = [[Vec4::ZERO; 3]; MAX_LIGHTS];
    for (spot, light) in spots.iter_mut().zip(&lighting.spots) {
        let cone_scale = (light.inner_angle.cos() - light.outer_angle.cos()).max(1e-3).recip();
        let cone_offset = -light.outer_angle.cos() * cone_scale;
        *spot = [
            (light.position - view.eye()).extend(cone_scale),
            light.color.extend(cone_offset),
            light.direction.normalize_or_zero().extend(0.0),
        ];
    }
    spots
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

/// `rigl_lobes` in `lobes.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LobeUniforms {
    specular_color: Vec3,
    specular_factor: f32,
    ior_reflectance: f32,
    coat_factor: f32,
    coat_roughness: f32,
    coat_normal_scale: f32,
    sheen_color: Vec3,
    sheen_roughness: f32,
    /// In the order of `Material::optional_maps`.
    uv_transforms: [[Vec4; 2]; OPTIONAL_MAP_COUNT],
}

pub(crate) fn lobe_uniforms(material: &Material) -> [Vec4; 3 + 2 * OPTIONAL_MAP_COUNT] {
    let specular = material.specular.clone().unwrap_or_default();
    let coat = material.clearcoat.clone().unwrap_or_default();
    let sheen = material.sheen.clone().unwrap_or_default();
    let ior = specular.ior.max(0.0);
    bytemuck::cast(LobeUniforms {
        specular_color: specular.color.max(Vec3::ZERO),
        specular_factor: share(specular.factor),
        ior_reflectance: ((ior - 1.0) / (ior + 1.0)).powi(2),
        coat_factor: share(coat.factor),
        coat_roughness: share(coat.roughness),
        coat_normal_scale: coat.normal_scale,
        sheen_color: sheen.color.map(share),
        sheen_roughness: share(sheen.roughness),
        uv_transforms: material.optional_maps().map(|map| uv_transform_rows(map.texture)),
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
pub(crate) fn outline_uniforms(toon: &Toon) -> [Vec4; 6] {
    let widths = match toon.outline {
        Outline::OnScreen { width, max_distance } => Vec4::new(0.0, width, max_distance.min(f32::MAX), 0.0),
        outline => Vec4::X * outline.width(),
    };
    let [u_row, v_row] = uv_transform_rows(toon.outline_map.as_ref());
    let [speed_u_row, speed_v_row] = uv_transform_rows(toon.uv_speed_map.as_ref());
    [widths, u_row, v_row, toon.uv_scroll.extend(toon.uv_spin).extend(0.0), speed_u_row, speed_v_row]
}

/// `rigl_identity` in `identity.glsl`, for a mesh that `to_rest` takes to model space.
pub(crate) fn identity_uniforms(to_rest: &Affine3A, material: MaterialId) -> [[f32; 4]; 4] {
    let [x, y, z] = to_rows(to_rest);
    [x, y, z, [material.index() as f32, 0.0, 0.0, 0.0]]
}
