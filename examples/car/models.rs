//! The car and the ground, built in code.

use crate::common::shapes::{color, cuboid, ellipsoid, lathe, painted, placed, static_model};
use rigl::glam::{Mat4, Vec2, Vec3, vec2, vec3};
use rigl::{Binding, JointId, Material, Mesh, Model, ModelBuilder, Result, Transform};
use std::f32::consts::{FRAC_PI_2, TAU};

pub const WHEEL_RADIUS: f32 = 0.42;
/// Front left, front right, rear left and rear right.
pub const WHEELS: [Vec3; 4] =
    [vec3(0.95, 0.0, 1.15), vec3(-0.95, 0.0, 1.15), vec3(0.95, 0.0, -1.15), vec3(-0.95, 0.0, -1.15)];
/// The ground repeats after this distance.
pub const TILE: f32 = 48.0;

pub struct Rig {
    pub model: Model,
    pub body: JointId,
    /// Each wheel's hub, which rises and steers, and the wheel on it, which spins.
    pub corners: Vec<[JointId; 2]>,
}

pub fn height(Vec2 { x, y }: Vec2) -> f32 {
    let wave = |along: f32, times: f32| (along * times * TAU / TILE).sin();
    0.5 * wave(x, 2.0) * wave(y, 3.0) + 0.13 * wave(x + y, 11.0) * wave(y - x, 8.0)
}

pub fn ground() -> Result<Model> {
    let (side, mut mesh) = (96, Mesh::default());
    for (row, column) in (0..=side).flat_map(|row| (0..=side).map(move |column| (row, column))) {
        let at = vec2(column as f32, row as f32) * TILE / side as f32;
        mesh.positions.push(vec3(at.x, height(at), at.y));
        mesh.colors.push(color(0x6f9450).lerp(color(0xc9b77c), 0.5 + height(at) * 0.75));
        let corner = row * (side + 1) + column;
        mesh.indices.extend(
            (row.max(column) < side)
                .then_some([0, side + 1, 1, 1, side + 1, side + 2])
                .into_iter()
                .flatten()
                .map(|to| corner + to),
        );
    }
    static_model([mesh])
}

/// One skin and one material, and so one draw.
pub fn car() -> Result<Rig> {
    let mut builder = ModelBuilder::new();
    let body = builder.add_joint("body", None, Transform::IDENTITY)?;
    let mut corners = Vec::new();
    for (place, name) in WHEELS.into_iter().zip(["front.L", "front.R", "rear.L", "rear.R"]) {
        let hub = builder.add_joint(&format!("hub.{name}"), None, Transform::from_translation(place))?;
        corners.push([hub, builder.add_joint(&format!("wheel.{name}"), Some(hub), Transform::IDENTITY)?]);
    }
    let skin = Binding::Skin(builder.add_skin(&[&[body], corners.as_flattened()].concat())?);
    let mut paint = Material::default();
    paint.roughness = 0.4;
    let (part, material) = (builder.add_part("car"), builder.add_material("paint", paint)?);
    let mut add = |mesh: Mesh, hex: u32, follows: &dyn Fn(Vec3) -> [(JointId, f32); 2]| {
        let mut mesh = painted(mesh, hex);
        mesh.influences = mesh
            .positions
            .iter()
            .map(|&at| follows(at).map(|(joint, weight)| (joint.index() as u32, weight)))
            .collect();
        builder.add_mesh(part, skin, material, mesh)
    };
    let only = |joint: JointId| move |_| [(joint, 1.0), (joint, 0.0)];
    add(cuboid(vec3(0.0, 0.78, 0.0), vec3(0.74, 0.22, 1.65)), 0xd8452f, &only(body))?;
    add(cuboid(vec3(0.0, 1.22, -0.25), vec3(0.64, 0.22, 0.75)), 0x27394a, &only(body))?;
    add(cuboid(vec3(0.0, 1.48, -0.25), vec3(0.68, 0.04, 0.82)), 0xf4efe6, &only(body))?;
    for (&[hub, wheel], place) in corners.iter().zip(WHEELS) {
        let lamp = if place.z > 0.0 { 0xfff2b0 } else { 0x901818 };
        add(
            ellipsoid(vec3(place.x * 0.52, 0.82, place.z * 1.43), vec3(0.14, 0.1, 0.05), 5),
            lamp,
            &only(body),
        )?;
        let tyre = [
            vec2(0.2, -0.12),
            vec2(0.36, -0.15),
            vec2(WHEEL_RADIUS, -0.08),
            vec2(WHEEL_RADIUS, 0.08),
            vec2(0.36, 0.15),
            vec2(0.2, 0.12),
        ];
        add(
            placed(lathe(&tyre, 20), Mat4::from_translation(place) * Mat4::from_rotation_z(FRAC_PI_2)),
            0x26262a,
            &only(wheel),
        )?;
        for spoke in [vec3(0.13, 0.24, 0.05), vec3(0.13, 0.05, 0.24)] {
            add(cuboid(place, spoke), 0xd9dde2, &only(wheel))?;
        }
        add(cuboid(place * vec3(0.8, 1.0, 1.0), vec3(0.2, 0.05, 0.05)), 0x55585e, &only(hub))?;
        // The spring is skinned from the hub to the body, and so stretches between them.
        let coils: Vec<Vec2> =
            (0..=10).map(|ring| vec2(if ring % 2 == 0 { 0.05 } else { 0.1 }, 0.06 * ring as f32)).collect();
        let spring = placed(lathe(&coils, 10), Mat4::from_translation(place * vec3(0.7, 1.0, 1.0)));
        add(spring, 0xf2c14e, &|at| [(hub, 1.0 - at.y / 0.6), (body, at.y / 0.6)])?;
    }
    Ok(Rig { model: builder.build(), body, corners })
}
