//! A wig of fine strands, cut out of a few shells by an alpha mask.

use crate::common::shapes::{color, lathe};
use crate::styles::HAIR;
use rigl::glam::{Vec3, vec2};
use rigl::{AlphaMode, Binding, Image, Material, Mesh, Model, ModelBuilder, Result};
use std::f32::consts::TAU;

const IMAGE_SIZE: u32 = 256;
const STRANDS: f32 = 44.0;
const SIDES: u32 = 32;

/// The face is left free over this cosine from straight ahead.
const FACE_COSINE: f32 = 0.6;

/// It is modelled around the middle of the head.
pub fn wig() -> Result<Model> {
    let mut material = Material::from_color(color(0xe8b23c));
    material.base_color_map = Some(strands()?.into());
    material.alpha_mode = AlphaMode::Mask(0.5);
    material.double_sided = true;
    material.roughness = 0.45;
    material.tags = HAIR;

    let mut builder = ModelBuilder::new();
    let material = builder.add_material("hair", material)?;
    let part = builder.add_part("wig");
    for layer in 0..3 {
        builder.add_mesh(part, Binding::Static, material, shell(layer as f32))?;
    }
    Ok(builder.build())
}

fn shell(layer: f32) -> Mesh {
    let profile = [(0.27, -0.36), (0.22, -0.18), (0.205, 0.0), (0.19, 0.11), (0.13, 0.2), (0.001, 0.24)];
    let mut mesh = lathe(&profile.map(|(radius, height)| vec2(radius, height) * (1.0 + 0.05 * layer)), SIDES);
    let uv_of =
        |position: &Vec3| vec2(position.x.atan2(position.z) / TAU + 0.37 * layer, (0.28 - position.y) / 0.68);
    mesh.uvs[0] = mesh.positions.iter().map(uv_of).collect();

    let is_bare = |vertex: &u32| {
        let position = mesh.positions[*vertex as usize];
        position.y < 0.1 && position.with_y(0.0).normalize().z > FACE_COSINE
    };
    let kept = mesh.indices.chunks(3).filter(|triangle| !triangle.iter().any(is_bare));
    mesh.indices = kept.flatten().copied().collect();
    mesh
}

/// White strands that thin out downwards, each to its own length.
fn strands() -> Result<Image> {
    let mut pixels = Vec::new();
    for y in 0..IMAGE_SIZE {
        for x in 0..IMAGE_SIZE {
            let across = x as f32 / IMAGE_SIZE as f32 * STRANDS;
            let length = 0.85 + 0.15 * (across.floor() * 2.4).sin();
            let thickness = 1.0 - (y as f32 / IMAGE_SIZE as f32 / length).powi(3);
            let alpha = 0.5 + thickness - 2.0 * (across.fract() - 0.5).abs();
            pixels.extend([255, 255, 255, (255.0 * alpha) as u8]);
        }
    }
    Image::from_rgba(IMAGE_SIZE, IMAGE_SIZE, pixels)
}
