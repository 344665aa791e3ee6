//! Simple smooth shapes, for the models that the examples build in code.

use rigl::glam::{Mat4, Vec2, Vec3, Vec4};
use rigl::{Binding, Material, Mesh, Model, ModelBuilder};
use std::f32::consts::{PI, TAU};

/// A linear colour from sRGB written as `0xRRGGBB`.
pub fn color(hex: u32) -> Vec4 {
    Vec3::from([16, 8, 0].map(|shift| ((hex >> shift & 255) as f32 / 255.0).powf(2.2))).extend(1.0)
}

/// Spins a profile of `(radius, height)` points, listed from the bottom up, around the y axis.
pub fn lathe(profile: &[Vec2], sides: u32) -> Mesh {
    let mut mesh = Mesh::default();
    for (ring, point) in profile.iter().enumerate() {
        let step =
            |from: usize, to: usize| (profile[to.min(profile.len() - 1)] - profile[from]).normalize_or_zero();
        let along = step(ring.saturating_sub(1), ring) + step(ring, ring + 1);
        let normal = if point.x < 1e-5 { Vec2::new(0.0, -along.x) } else { -along.perp() }.normalize();
        for side in 0..sides {
            let (sin, cos) = (TAU * side as f32 / sides as f32).sin_cos();
            mesh.positions.push(Vec3::new(point.x * sin, point.y, point.x * cos));
            mesh.normals.push(Vec3::new(normal.x * sin, normal.y, normal.x * cos));
            if ring > 0 {
                let at = |ring: usize, side: u32| ring as u32 * sides + side % sides;
                let [a, b, c, d] =
                    [at(ring - 1, side), at(ring - 1, side + 1), at(ring, side + 1), at(ring, side)];
                mesh.indices.extend([a, b, c, a, c, d]);
            }
        }
    }
    mesh
}

/// A tube with round ends, from `(radius, height)` at the bottom to the same at the top.
pub fn capsule(bottom: Vec2, top: Vec2, rings: u32) -> Mesh {
    let dome =
        |end: Vec2, step: u32| Vec2::Y * end.y + Vec2::from_angle(PI * (step as f32 / 8.0 - 0.5)) * end.x;
    let shaft = (1..rings).map(|ring| bottom.lerp(top, ring as f32 / rings as f32));
    lathe(
        &Vec::from_iter(
            (0..=4).map(|step| dome(bottom, step)).chain(shaft).chain((4..=8).map(|step| dome(top, step))),
        ),
        12,
    )
}

pub fn ellipsoid(center: Vec3, radii: Vec3, rings: u32) -> Mesh {
    let profile = (0..=rings).map(|ring| Vec2::from_angle(PI * (ring as f32 / rings as f32 - 0.5)));
    placed(
        lathe(&Vec::from_iter(profile), 2 * rings),
        Mat4::from_translation(center) * Mat4::from_scale(radii),
    )
}

pub fn cuboid(center: Vec3, half: Vec3) -> Mesh {
    let mut mesh = Mesh::default();
    for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let (u, first) = (Vec3::new(normal.y, normal.z, normal.x), mesh.positions.len() as u32);
        let v = normal.cross(u);
        mesh.positions.extend([-u - v, u - v, u + v, v - u].map(|corner| center + (normal + corner) * half));
        mesh.normals.extend([normal; 4]);
        mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
    }
    mesh
}

pub fn placed(mut mesh: Mesh, transform: Mat4) -> Mesh {
    let for_normals = transform.inverse().transpose();
    mesh.positions.iter_mut().for_each(|position| *position = transform.transform_point3(*position));
    mesh.normals.iter_mut().for_each(|normal| *normal = for_normals.transform_vector3(*normal).normalize());
    mesh
}

pub fn painted(mut mesh: Mesh, hex: u32) -> Mesh {
    mesh.colors = vec![color(hex); mesh.positions.len()];
    mesh
}

/// 0 below `from` and 1 above `to`, easing in between.
pub fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// A model that nothing deforms, from painted meshes.
pub fn static_model(meshes: impl IntoIterator<Item = Mesh>) -> rigl::Result<Model> {
    let mut builder = ModelBuilder::new();
    let (part, material) = (builder.add_part(""), builder.add_material("", Material::default())?);
    meshes.into_iter().try_for_each(|mesh| builder.add_mesh(part, Binding::Static, material, mesh))?;
    Ok(builder.build())
}
