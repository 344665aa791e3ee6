//! Simple smooth shapes, for the models that the examples build in code.

use rigl::glam::{Mat4, Vec2, Vec3, Vec4, vec2, vec3};
use rigl::{Binding, Material, Mesh, Model, ModelBuilder};
use std::f32::consts::{PI, TAU};

/// A linear colour from sRGB written as `0xRRGGBB`.
pub fn color(hex: u32) -> Vec4 {
    const GAMMA: f32 = 2.2;

    let [_, red, green, blue] = hex.to_be_bytes();
    let linear = |channel: u8| (f32::from(channel) / 255.0).powf(GAMMA);
    Vec4::new(linear(red), linear(green), linear(blue), 1.0)
}

/// Spins a profile of `(radius, height)` points, listed from the bottom up, around the y axis.
pub fn lathe(profile: &[Vec2], sides: u32) -> Mesh {
    let mut mesh = Mesh::default();
    for (ring, point) in profile.iter().enumerate() {
        let normal = profile_normal(profile, ring);
        for side in 0..sides {
            let (sin, cos) = (TAU * side as f32 / sides as f32).sin_cos();
            mesh.positions.push(vec3(point.x * sin, point.y, point.x * cos));
            mesh.normals.push(vec3(normal.x * sin, normal.y, normal.x * cos));
        }
    }

    let vertex = |ring: u32, side: u32| ring * sides + side % sides;
    for ring in 1..profile.len() as u32 {
        for side in 0..sides {
            let below = ring - 1;
            let next = side + 1;
            add_quad(
                &mut mesh,
                [vertex(below, side), vertex(below, next), vertex(ring, next), vertex(ring, side)],
            );
        }
    }
    mesh
}

/// The outward normal at one point of a profile.
fn profile_normal(profile: &[Vec2], ring: usize) -> Vec2 {
    let point = profile[ring];
    let previous = profile[ring.saturating_sub(1)];
    let next = profile.get(ring + 1).copied().unwrap_or(point);
    let tangent = (point - previous).normalize_or_zero() + (next - point).normalize_or_zero();

    let is_on_axis = point.x < 1e-5;
    let normal = if is_on_axis { vec2(0.0, -tangent.x) } else { -tangent.perp() };
    normal.normalize()
}

fn add_quad(mesh: &mut Mesh, corners: [u32; 4]) {
    let [a, b, c, d] = corners;
    mesh.indices.extend([a, b, c, a, c, d]);
}

/// The point of a unit half circle that is `step` of `steps` from its bottom to its top.
fn half_circle(step: u32, steps: u32) -> Vec2 {
    Vec2::from_angle(PI * (step as f32 / steps as f32 - 0.5))
}

/// A tube with round ends, from `(radius, height)` at the bottom to the same at the top.
pub fn capsule(bottom: Vec2, top: Vec2, rings: u32) -> Mesh {
    const SIDES: u32 = 12;
    const CAP_RINGS: u32 = 4;

    let on_cap = |end: Vec2, step: u32| Vec2::Y * end.y + half_circle(step, 2 * CAP_RINGS) * end.x;
    let bottom_cap = (0..=CAP_RINGS).map(|step| on_cap(bottom, step));
    let shaft = (1..rings).map(|ring| bottom.lerp(top, ring as f32 / rings as f32));
    let top_cap = (CAP_RINGS..=2 * CAP_RINGS).map(|step| on_cap(top, step));

    let profile: Vec<Vec2> = bottom_cap.chain(shaft).chain(top_cap).collect();
    lathe(&profile, SIDES)
}

pub fn ellipsoid(center: Vec3, radii: Vec3, rings: u32) -> Mesh {
    let profile: Vec<Vec2> = (0..=rings).map(|ring| half_circle(ring, rings)).collect();
    let sphere = lathe(&profile, 2 * rings);
    transformed(sphere, Mat4::from_translation(center) * Mat4::from_scale(radii))
}

pub fn cuboid(center: Vec3, half_size: Vec3) -> Mesh {
    let mut mesh = Mesh::default();
    for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let first = mesh.positions.len() as u32;
        add_quad(&mut mesh, [first, first + 1, first + 2, first + 3]);

        let u = vec3(normal.y, normal.z, normal.x);
        let v = normal.cross(u);
        for corner in [-u - v, u - v, u + v, v - u] {
            mesh.positions.push(center + (normal + corner) * half_size);
            mesh.normals.push(normal);
        }
    }
    mesh
}

pub fn transformed(mut mesh: Mesh, transform: Mat4) -> Mesh {
    for position in &mut mesh.positions {
        *position = transform.transform_point3(*position);
    }

    let normal_matrix = transform.inverse().transpose();
    for normal in &mut mesh.normals {
        *normal = normal_matrix.transform_vector3(*normal).normalize();
    }
    mesh
}

/// Gives every vertex the colour `0xRRGGBB`.
pub fn painted(mut mesh: Mesh, hex: u32) -> Mesh {
    mesh.colors = vec![color(hex); mesh.positions.len()];
    mesh
}

/// As in GLSL: 0 up to `from` and 1 past `to`, easing in between.
pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// A model that nothing deforms, from meshes with vertex colours.
pub fn static_model(meshes: impl IntoIterator<Item = Mesh>) -> rigl::Result<Model> {
    let mut builder = ModelBuilder::new();
    let part = builder.add_part("");
    let material = builder.add_material("", Material::default())?;
    for mesh in meshes {
        builder.add_mesh(part, Binding::Static, material, mesh)?;
    }
    Ok(builder.build())
}
