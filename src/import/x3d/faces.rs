//! How each kind of face, line and point set connects its points, and boxes, spheres, cylinders and cones as polygons.

use super::tree::Node;
use crate::error::{Result, ensure};
use crate::mesh::{Lists, PolygonMesh, Topology};
use glam::{Vec2, Vec3, vec2};
use std::f32::consts::{PI, TAU};

/// Steps around the y axis.
const SEGMENTS: u32 = 32;
/// Steps from pole to pole.
const SPHERE_RINGS: u32 = 16;

/// One corner of a face or of a line.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub point: u32,
    /// Its place in `coordIndex`, and so in the lists of indices that run beside that.
    pub place: u32,
}

/// The polygons, polylines or points of a geometry node, in the file's order.
pub(super) struct Faces {
    pub topology: Topology,
    pub corners: Lists<Corner>,
}

/// How a node divides its corners into runs.
enum Runs {
    /// By -1 in the indices.
    Terminated,
    /// By the lengths in this field.
    Counted(&'static str),
    OfLength(usize),
}

/// What a run of corners stands for.
#[derive(PartialEq)]
enum Run {
    Polygon,
    Strip,
    Fan,
    Polyline,
    Point,
}

/// How a geometry node lists its faces.
pub(super) struct Connectivity {
    /// The field that has the indices. Without one, the points are used in their order.
    pub index_field: Option<&'static str>,
    runs: Runs,
    run: Run,
}

impl Connectivity {
    /// `None` for a node that is no set of faces, lines or points.
    pub fn of(node: &Node) -> Option<Self> {
        let (index_field, runs, run) = match node.kind.as_str() {
            "IndexedFaceSet" => (Some("coordIndex"), Runs::Terminated, Run::Polygon),
            "IndexedTriangleSet" => (Some("index"), Runs::OfLength(3), Run::Polygon),
            "IndexedQuadSet" => (Some("index"), Runs::OfLength(4), Run::Polygon),
            "IndexedTriangleStripSet" => (Some("index"), Runs::Terminated, Run::Strip),
            "IndexedTriangleFanSet" => (Some("index"), Runs::Terminated, Run::Fan),
            "IndexedLineSet" => (Some("coordIndex"), Runs::Terminated, Run::Polyline),
            "TriangleSet" => (None, Runs::OfLength(3), Run::Polygon),
            "QuadSet" => (None, Runs::OfLength(4), Run::Polygon),
            "TriangleStripSet" => (None, Runs::Counted("stripCount"), Run::Strip),
            "TriangleFanSet" => (None, Runs::Counted("fanCount"), Run::Fan),
            "LineSet" => (None, Runs::Counted("vertexCount"), Run::Polyline),
            "PointSet" => (None, Runs::OfLength(1), Run::Point),
            _ => return None,
        };
        Some(Self { index_field, runs, run })
    }

    /// A bound on the corners of the faces, and on the work of listing them.
    pub fn most_corners(&self, node: &Node, point_count: usize) -> Result<usize> {
        let mut count = match self.index_field {
            Some(field) => node.numbers(field)?.len(),
            None => point_count,
        };
        if let Runs::Counted(field) = self.runs {
            count += node.numbers(field)?.len();
        }
        Ok(if matches!(self.run, Run::Strip | Run::Fan) { count.saturating_mul(3) } else { count })
    }

    pub fn faces(&self, node: &Node, point_count: usize) -> Result<Faces> {
        let mut corners = Lists::default();
        for run in self.split_into_runs(node, point_count)?.iter() {
            match self.run {
                Run::Strip => add_strip(run, &mut corners),
                Run::Fan => add_fan(run, &mut corners),
                Run::Polygon | Run::Polyline | Run::Point => corners.push(run.iter().copied()),
            }
        }

        let topology = match self.run {
            Run::Polygon | Run::Strip | Run::Fan => Topology::Triangles,
            Run::Polyline => Topology::Lines,
            Run::Point => Topology::Points,
        };
        Ok(Faces { topology, corners })
    }

    fn split_into_runs(&self, node: &Node, point_count: usize) -> Result<Lists<Corner>> {
        let listed = self.listed_corners(node, point_count)?;
        let mut runs = Lists::default();
        match self.runs {
            Runs::Terminated => {
                for run in listed.split(Option::is_none).filter(|run| !run.is_empty()) {
                    runs.push(run.iter().flatten().copied());
                }
            }
            Runs::OfLength(length) => {
                for run in listed.chunks_exact(length) {
                    runs.push(run.iter().flatten().copied());
                }
            }
            Runs::Counted(field) => {
                let mut rest = listed.as_slice();
                for &length in node.numbers(field)? {
                    ensure!(
                        length as usize <= rest.len(),
                        "{field} needs more than the {point_count} points"
                    );
                    let (run, after) = rest.split_at(length as usize);
                    runs.push(run.iter().flatten().copied());
                    rest = after;
                }
            }
        }
        Ok(runs)
    }

    /// `None` stands for a negative index, which ends a run.
    fn listed_corners(&self, node: &Node, point_count: usize) -> Result<Vec<Option<Corner>>> {
        let Some(field) = self.index_field else {
            return Ok((0..point_count as u32).map(|point| Some(Corner { point, place: point })).collect());
        };

        let mut corners = Vec::new();
        for (&index, place) in node.numbers(field)?.iter().zip(0..) {
            ensure!(
                index < point_count as f64,
                "{field}: index {place} is {index}, but there are {point_count} points"
            );
            corners.push((index >= 0.0).then_some(Corner { point: index as u32, place }));
        }
        Ok(corners)
    }
}

/// Every second triangle is flipped, so that all have the same winding.
fn add_strip(strip: &[Corner], faces: &mut Lists<Corner>) {
    for (triangle, &[a, b, c]) in strip.array_windows().enumerate() {
        faces.push(if triangle.is_multiple_of(2) { [a, b, c] } else { [b, a, c] });
    }
}

fn add_fan(fan: &[Corner], faces: &mut Lists<Corner>) {
    let Some((&center, rim)) = fan.split_first() else { return };
    for &[a, b] in rim.array_windows() {
        faces.push([center, a, b]);
    }
}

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
