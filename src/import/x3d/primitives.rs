//! Boxes, spheres, cylinders and cones as polygons, with the texture coordinates that the specification gives them.

use super::tree::Node;
use crate::error::Result;
use crate::mesh::PolygonMesh;
use glam::{Vec2, Vec3, vec2};
use std::f32::consts::{PI, TAU};

/// Steps around the y axis.
const SEGMENTS: u32 = 32;

/// Steps from pole to pole.
const SPHERE_RINGS: u32 = 16;

/// No primitive has more corners than a sphere.
pub(super) const MOST_CORNERS: usize = (4 * SEGMENTS * SPHERE_RINGS) as usize;

/// `None` if the node is no primitive.
pub(super) fn primitive(node: &Node) -> Result<Option<PolygonMesh>> {
    let mut mesh = PolygonMesh::default();
    match node.kind.as_str() {
        "Box" => add_box(node.vec3("size", Vec3::splat(2.0))? / 2.0, &mut mesh),
        "Sphere" => {
            let radius = node.float("radius", 1.0)?;
            let point = |ring: u32| {
                let (sine, cosine) = (PI * ring as f32 / SPHERE_RINGS as f32).sin_cos();
                vec2(sine, -cosine) * radius
            };
            add_revolved(&Vec::from_iter((0..=SPHERE_RINGS).map(point)), &mut mesh);
        }
        "Cylinder" | "Cone" => add_cylinder_or_cone(node, &mut mesh)?,
        _ => return Ok(None),
    }
    Ok(Some(mesh))
}

fn add_box(half_size: Vec3, mesh: &mut PolygonMesh) {
    let sides = [Vec3::Z, Vec3::NEG_Z, Vec3::X, Vec3::NEG_X].map(|outward| (outward, Vec3::Y));
    for (outward, up) in sides.into_iter().chain([(Vec3::Y, Vec3::NEG_Z), (Vec3::NEG_Y, Vec3::Z)]) {
        let first = mesh.positions.len() as u32;
        for corner in [vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, 1.0)] {
            mesh.positions.push((outward + up.cross(outward) * corner.x + up * corner.y) * half_size);
            mesh.uvs[0].push(vec2(1.0 + corner.x, 1.0 - corner.y) / 2.0);
        }
        mesh.add_polygon(&[first, first + 1, first + 2, first + 3], 0);
    }
}

fn add_cylinder_or_cone(node: &Node, mesh: &mut PolygonMesh) -> Result<()> {
    let is_cone = node.kind == "Cone";
    let radius = node.float(if is_cone { "bottomRadius" } else { "radius" }, 1.0)?;
    let half_height = node.float("height", 2.0)? / 2.0;
    let bottom = vec2(radius, -half_height);
    let top = vec2(if is_cone { 0.0 } else { radius }, half_height);

    if node.is_on("side")? {
        add_revolved(&[bottom, top], mesh);
    }
    if node.is_on("bottom")? {
        add_cap(bottom, -1.0, mesh);
    }
    if !is_cone && node.is_on("top")? {
        add_cap(top, 1.0, mesh);
    }
    Ok(())
}

/// The direction of a step around the y axis, counter-clockwise from the back.
fn around(segment: u32) -> Vec3 {
    let (sine, cosine) = (TAU * segment as f32 / SEGMENTS as f32).sin_cos();
    Vec3::new(-sine, 0.0, -cosine)
}

/// Adds a circle of vertices, given its radius and its height. Returns the first.
fn add_ring(point: Vec2, mesh: &mut PolygonMesh) -> u32 {
    let first = mesh.positions.len() as u32;
    mesh.positions.extend((0..SEGMENTS).map(|segment| around(segment) * point.x + Vec3::Y * point.y));
    first
}

/// Adds the smooth surface that a profile of radii and heights sweeps, from the bottom up.
fn add_revolved(profile: &[Vec2], mesh: &mut PolygonMesh) {
    let first = mesh.positions.len() as u32;
    for &point in profile {
        add_ring(point, mesh);
    }

    let band_count = profile.len() as u32 - 1;
    for band in 0..band_count {
        for segment in 0..SEGMENTS {
            let corners =
                [[segment, band], [segment + 1, band], [segment + 1, band + 1], [segment, band + 1]];
            let uv = |[segment, ring]: [u32; 2]| {
                vec2(segment as f32 / SEGMENTS as f32, 1.0 - ring as f32 / band_count as f32)
            };
            mesh.uvs[0].extend(corners.map(uv));
            mesh.add_polygon(&corners.map(|[segment, ring]| first + ring * SEGMENTS + segment % SEGMENTS), 1);
        }
    }
}

/// `facing` is 1 for a disc that faces up, and -1 for one that faces down.
fn add_cap(rim: Vec2, facing: f32, mesh: &mut PolygonMesh) {
    let first = add_ring(rim, mesh);
    let mut segments: Vec<u32> = (0..SEGMENTS).collect();
    if facing < 0.0 {
        segments.reverse();
    }

    let uv = |&segment: &u32| vec2(around(segment).x, around(segment).z * facing) / 2.0 + 0.5;
    mesh.uvs[0].extend(segments.iter().map(uv));
    mesh.add_polygon(&Vec::from_iter(segments.iter().map(|segment| first + segment)), 0);
}
