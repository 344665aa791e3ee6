//! The car's joints and meshes, built in code. It faces +z.

use crate::common::shapes::{cuboid, ellipsoid, lathe, painted, transformed};
use rigl::glam::{Mat4, Vec2, Vec3, vec2, vec3};
use rigl::{Binding, JointId, Material, Mesh, Model, ModelBuilder, Result, Transform};
use std::f32::consts::FRAC_PI_2;

pub const WHEEL_RADIUS: f32 = 0.42;
/// From the rear wheels to the front ones.
pub const WHEELBASE: f32 = 2.3;
/// From the right wheels to the left ones.
pub const TRACK: f32 = 1.9;

pub const FRONT_LEFT: Vec3 = vec3(TRACK / 2.0, 0.0, WHEELBASE / 2.0);
pub const FRONT_RIGHT: Vec3 = vec3(-TRACK / 2.0, 0.0, WHEELBASE / 2.0);
pub const REAR_LEFT: Vec3 = vec3(TRACK / 2.0, 0.0, -WHEELBASE / 2.0);
pub const REAR_RIGHT: Vec3 = vec3(-TRACK / 2.0, 0.0, -WHEELBASE / 2.0);

const PAINT: u32 = 0xd8452f;
const GLASS: u32 = 0x27394a;
const ROOF: u32 = 0xf4efe6;
const HEADLAMP: u32 = 0xfff2b0;
const TAIL_LAMP: u32 = 0x901818;
const RUBBER: u32 = 0x26262a;
const CHROME: u32 = 0xd9dde2;
const STEEL: u32 = 0x55585e;
const SPRING: u32 = 0xf2c14e;

/// One wheel and its suspension.
pub struct Corner {
    /// In the car's space, at rest.
    pub position: Vec3,
    /// Rises and steers.
    pub hub: JointId,
    /// Spins on the hub.
    pub wheel: JointId,
}

impl Corner {
    pub fn is_front(&self) -> bool {
        self.position.z > 0.0
    }
}

pub struct Rig {
    pub model: Model,
    pub body: JointId,
    pub corners: [Corner; 4],
}

impl Rig {
    /// The model has one skin and one material, and so takes one draw call.
    pub fn build() -> Result<Self> {
        let mut builder = ModelBuilder::new();
        let body = builder.add_joint("body", None, Transform::IDENTITY)?;
        let corners = [
            add_corner(&mut builder, "front.L", FRONT_LEFT)?,
            add_corner(&mut builder, "front.R", FRONT_RIGHT)?,
            add_corner(&mut builder, "rear.L", REAR_LEFT)?,
            add_corner(&mut builder, "rear.R", REAR_RIGHT)?,
        ];

        let mut joints = vec![body];
        let mut meshes = body_meshes(body);
        for corner in &corners {
            joints.extend([corner.hub, corner.wheel]);
            meshes.extend(corner_meshes(corner, body));
        }

        let skin = builder.add_skin(&joints)?;
        let part = builder.add_part("car");
        let mut paint = Material::default();
        paint.roughness = 0.4;
        let material = builder.add_material("paint", paint)?;
        for mesh in meshes {
            builder.add_mesh(part, Binding::Skin(skin), material, mesh)?;
        }
        Ok(Self { model: builder.build(), body, corners })
    }
}

fn add_corner(builder: &mut ModelBuilder, name: &str, position: Vec3) -> Result<Corner> {
    let hub = builder.add_joint(&format!("hub.{name}"), None, Transform::from_translation(position))?;
    let wheel = builder.add_joint(&format!("wheel.{name}"), Some(hub), Transform::IDENTITY)?;
    Ok(Corner { position, hub, wheel })
}

fn body_meshes(body: JointId) -> Vec<Mesh> {
    let chassis = cuboid(vec3(0.0, 0.78, 0.0), vec3(0.74, 0.22, 1.65));
    let cabin = cuboid(vec3(0.0, 1.22, -0.25), vec3(0.64, 0.22, 0.75));
    let roof = cuboid(vec3(0.0, 1.48, -0.25), vec3(0.68, 0.04, 0.82));
    vec![rigid(chassis, PAINT, body), rigid(cabin, GLASS, body), rigid(roof, ROOF, body)]
}

fn corner_meshes(corner: &Corner, body: JointId) -> Vec<Mesh> {
    let position = corner.position;
    let lamp = ellipsoid(vec3(position.x * 0.52, 0.82, position.z * 1.43), vec3(0.14, 0.1, 0.05), 5);
    let lamp_color = if corner.is_front() { HEADLAMP } else { TAIL_LAMP };
    let upright_spoke = cuboid(position, vec3(0.13, 0.24, 0.05));
    let level_spoke = cuboid(position, vec3(0.13, 0.05, 0.24));
    let axle = cuboid(position * vec3(0.8, 1.0, 1.0), vec3(0.2, 0.05, 0.05));
    vec![
        rigid(lamp, lamp_color, body),
        rigid(tyre(position), RUBBER, corner.wheel),
        rigid(upright_spoke, CHROME, corner.wheel),
        rigid(level_spoke, CHROME, corner.wheel),
        rigid(axle, STEEL, corner.hub),
        spring(corner, body),
    ]
}

fn tyre(center: Vec3) -> Mesh {
    let profile = [
        vec2(0.2, -0.12),
        vec2(0.36, -0.15),
        vec2(WHEEL_RADIUS, -0.08),
        vec2(WHEEL_RADIUS, 0.08),
        vec2(0.36, 0.15),
        vec2(0.2, 0.12),
    ];
    transformed(lathe(&profile, 20), Mat4::from_translation(center) * Mat4::from_rotation_z(FRAC_PI_2))
}

/// The spring is skinned from the hub to the body, and so stretches between them.
fn spring(corner: &Corner, body: JointId) -> Mesh {
    const RINGS: u32 = 10;
    const RING_SPACING: f32 = 0.06;
    const HEIGHT: f32 = 0.6;

    let profile_point = |ring: u32| {
        let radius = if ring.is_multiple_of(2) { 0.05 } else { 0.1 };
        vec2(radius, RING_SPACING * ring as f32)
    };
    let profile: Vec<Vec2> = (0..=RINGS).map(profile_point).collect();
    let base = corner.position * vec3(0.7, 1.0, 1.0);
    let coil = transformed(lathe(&profile, 10), Mat4::from_translation(base));

    let mut mesh = painted(coil, SPRING);
    for position in &mesh.positions {
        let weight = position.y / HEIGHT;
        mesh.influences.push([(corner.hub.index() as u32, 1.0 - weight), (body.index() as u32, weight)]);
    }
    mesh
}

/// Colours a mesh, and weights all of it to one joint.
fn rigid(mesh: Mesh, hex: u32, joint: JointId) -> Mesh {
    let mut mesh = painted(mesh, hex);
    mesh.influences = mesh.positions.iter().map(|_| [(joint.index() as u32, 1.0)]).collect();
    mesh
}
