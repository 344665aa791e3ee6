//! The uniforms of `rigl/lights.glsl`.

use crate::error::Result;
use crate::scene::Lighting;
use crate::scene::MAX_LIGHTS;
use crate::visibility::View;
use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use std::f32::consts::TAU;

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
