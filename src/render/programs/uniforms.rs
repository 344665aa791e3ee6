//! The uniforms of the view and of a draw's addresses, laid out as the shaders read them.

use crate::gl::Gl;
use crate::visibility::View;
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};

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
