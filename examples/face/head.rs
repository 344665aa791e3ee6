//! A cartoon head built in code, with its feature points.

use crate::common::shapes::{capsule, color, ellipsoid, placed};
use rigl::glam::{Mat4, Vec3, vec2, vec3};
use rigl::{
    Binding, FaceBinding, FaceDefinition, FaceUnits, FeaturePoint, Material, Mesh, Model, ModelBuilder,
    Region, Result,
};
use std::f32::consts::FRAC_PI_2;

const SKIN: u32 = 0xf0bd94;
const HAIR: u32 = 0x4a3328;
const SIDES: [(&str, f32); 2] = [("left", 1.0), ("right", -1.0)];

/// A bar along x that is bent back round the face.
fn bar(center: Vec3, half_length: f32, radius: f32) -> Mesh {
    let mut mesh = placed(
        capsule(vec2(radius, -half_length), vec2(radius, half_length), 12),
        Mat4::from_translation(center) * Mat4::from_rotation_z(FRAC_PI_2),
    );
    mesh.positions.iter_mut().for_each(|at| at.z -= 0.55 * at.x * at.x);
    mesh
}

fn meshes() -> Result<Model> {
    let mut builder = ModelBuilder::new();
    let mut add = |name: &str, hex: u32, mesh: Mesh| {
        let mut material = Material::from_color(color(hex));
        material.roughness = 0.6;
        let (part, material) = (builder.add_part(name), builder.add_material(name, material)?);
        builder.add_mesh(part, Binding::Static, material, mesh)
    };
    add("skin", SKIN, ellipsoid(Vec3::ZERO, vec3(0.95, 1.15, 1.0), 32))?;
    add("hair", HAIR, ellipsoid(vec3(0.0, 0.33, -0.2), vec3(1.02, 1.0, 1.05), 48))?;
    add("nose", 0xe8a57e, ellipsoid(vec3(0.0, -0.08, 1.0), vec3(0.12, 0.15, 0.14), 10))?;
    add("mouth", 0x48121a, bar(vec3(0.0, -0.44, 0.925), 0.24, 0.028))?;
    add("upper lip", 0xc4584f, bar(vec3(0.0, -0.41, 0.95), 0.25, 0.036))?;
    add("lower lip", 0xc4584f, bar(vec3(0.0, -0.47, 0.935), 0.24, 0.04))?;
    for (side, x) in SIDES {
        let eye = vec3(0.33 * x, 0.2, 0.83);
        add(&format!("{side} white"), 0xfafafa, ellipsoid(eye, Vec3::splat(0.19), 12))?;
        add(
            &format!("{side} iris"),
            0x2b4c5e,
            ellipsoid(eye + Vec3::Z * 0.16, vec3(0.085, 0.085, 0.038), 8),
        )?;
        add(
            &format!("{side} lid"),
            0xe3a97f,
            ellipsoid(eye + vec3(0.0, 0.15, 0.0), vec3(0.215, 0.085, 0.21), 12),
        )?;
        add(&format!("{side} brow"), HAIR, bar(vec3(0.35 * x, 0.53, 0.9), 0.14, 0.034))?;
        add(&format!("{side} ear"), SKIN, ellipsoid(vec3(0.96 * x, 0.0, 0.05), vec3(0.1, 0.22, 0.14), 8))?;
    }
    Ok(builder.build())
}

pub fn build() -> Result<Model> {
    let model = meshes()?;
    let mut units = FaceUnits::default();
    (units.mouth_nose, units.mouth_width, units.iris_diameter) = (0.3, 0.55, 0.3);
    (units.eye_separation, units.eye_nose) = (0.66, 0.35);
    let mut face = FaceDefinition::new(units);
    face.eyes =
        SIDES.map(|(side, _)| FaceBinding::Meshes(vec![format!("{side} white"), format!("{side} iris")]));
    // The control vertex is the part's nearest to a place. With a weight of one half, it moves by exactly the
    // FAP.
    let mut add =
        |part: &str, near: Vec3, radius: f32, calculator: &str, faps: &[u8], keeps: fn(Vec3) -> bool| {
            let vertices = || (0u32..).zip(model.source_positions(part).unwrap_or_default().iter().copied());
            let (control, at) = vertices()
                .min_by(|a, b| a.1.distance(near).total_cmp(&b.1.distance(near)))
                .unwrap_or_default();
            let region = Region::Listed(
                vertices()
                    .filter(|&(_, other)| other.distance(at) <= radius && keeps(other))
                    .map(|(vertex, _)| vertex)
                    .collect(),
            );
            let point = FeaturePoint::new(part, part, control, region);
            face.points.push(faps.iter().fold(point, |point, &fap| {
                point.with_influence(fap, &format!("RaisedCosInfluence{calculator}"), 0.5)
            }));
        };
    add("lower lip", vec3(0.0, -0.47, 1.0), 1.0, "WaveX", &[3], |_| true);
    add("mouth", vec3(0.0, -0.47, 0.93), 1.0, "WaveX", &[3], |at| at.y < -0.441);
    for ((side, x), right) in SIDES.into_iter().zip(0..) {
        for part in ["mouth", "upper lip", "lower lip"] {
            add(part, vec3(0.3 * x, -0.44, 0.9), 0.3, "WaveX", &[6 + right, 12 + right], |_| true);
        }
        add(&format!("{side} lid"), vec3(0.33 * x, 0.3, 1.02), 1.0, "Sph", &[19 + right], |at| at.y < 0.351);
        add(&format!("{side} brow"), vec3(0.18 * x, 0.53, 0.9), 1.0, "WaveX", &[31 + right], |_| true);
    }
    model.with_face(&face)
}
