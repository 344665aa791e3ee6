//! Face-centric data, as modelling tools keep it, turned into indexed triangles.

use super::influences::Influences;
use super::lists::Lists;
use super::mesh::{Mesh, gather};
use super::morph_target::MorphTarget;
use super::normals::{polygon_normal, triangle_normal};
use super::selector::Selector;
use super::weld::{first_equal, float_key};
use crate::error::{At, Result, ensure};
use earcut::Earcut;
use foldhash::HashMap;
use glam::{Vec2, Vec3, Vec4};
use std::mem::take;
use std::ops::Range;

/// The most corners of one polygon. Ear clipping is cubic at worst.
const MAX_CORNERS: usize = 10_000;
/// From this many corners, that outweighs the rest of the work.
const LARGE_POLYGON: usize = 32;
const STEPS_PER_EAR_TEST: u64 = 6;
const STEPS_PER_CORNER: u64 = 150;
/// The smoothing group of polygons that share no normals.
const FLAT: u32 = 0;

/// Polygons over shared vertices, with attributes for each corner of each polygon.
///
/// Corners count on from one polygon to the next. Each corner attribute is either empty or has one value
/// for every corner.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PolygonMesh {
    /// For each source vertex.
    pub positions: Vec<Vec3>,
    /// For each source vertex; needed when the mesh is bound to a skin.
    pub influences: Influences,
    /// Blend shapes over source vertices. Where normals are generated, so are their offsets.
    pub morphs: Vec<MorphTarget>,
    /// For each corner. Those that are absent or zero are generated.
    pub normals: Vec<Vec3>,
    /// For each corner, with the origin at an image's top left.
    pub uvs: [Vec<Vec2>; 2],
    /// For each corner, linear RGBA.
    pub colors: Vec<Vec4>,
    /// For each corner: the host's own values, as in [`Mesh::attributes`].
    pub attributes: [Vec<Vec4>; 4],
    /// Each polygon's source vertices.
    pub(crate) faces: Lists<u32>,
    /// Each polygon's smoothing group.
    smoothing_groups: Vec<u32>,
    /// Whether blend shapes get offsets for their normals even where the normals are given.
    pub(crate) derives_morph_normals: bool,
}

/// A polygon mesh with one vertex for each distinct corner.
pub(crate) struct Indexed {
    pub mesh: Mesh,
    /// Each vertex's source vertex.
    pub sources: Vec<u32>,
    /// Each triangle's polygon.
    pub faces: Vec<u32>,
}

impl PolygonMesh {
    /// Vertices with no polygons yet.
    pub fn new(positions: Vec<Vec3>) -> Self {
        Self { positions, ..Self::default() }
    }

    /// Adds a triangle, a quad or any simple polygon, counter-clockwise from the front. Polygons with the
    /// same `smoothing_group` share their generated normals; 0 is flat.
    pub fn add_polygon(&mut self, vertices: &[u32], smoothing_group: u32) {
        self.faces.push(vertices.iter().copied());
        self.smoothing_groups.push(smoothing_group);
    }

    /// Turns every polygon to face the other way. Its normals stay as they are.
    pub(crate) fn reverse_polygons(&mut self) {
        fn reverse<T>(values: &mut [T], corners: &Range<usize>) {
            values.get_mut(corners.clone()).unwrap_or_default().reverse();
        }

        for face in 0..self.faces.len() {
            let corners = self.faces.range(face);
            reverse(&mut self.faces.items, &corners);
            reverse(&mut self.normals, &corners);
            reverse(&mut self.colors, &corners);
            for uvs in &mut self.uvs {
                reverse(uvs, &corners);
            }
            for values in &mut self.attributes {
                reverse(values, &corners);
            }
        }
    }

    /// About the nanoseconds that [`index`](Self::index) takes, in parts, since counting them takes time too.
    pub(crate) fn indexing_steps(&self) -> impl Iterator<Item = u64> {
        let large = self.faces.iter().filter(|face| (LARGE_POLYGON..=MAX_CORNERS).contains(&face.len()));
        let clipping = large.map(|face| {
            let corners = face.iter().filter_map(|&vertex| self.positions.get(vertex as usize).copied());
            clipping_steps(&Vec::from_iter(corners))
        });
        clipping.chain([self.faces.items.len() as u64 * STEPS_PER_CORNER])
    }

    /// Triangulates the polygons, and splits `vertices`, the validated per-vertex data, wherever corners
    /// differ.
    pub(crate) fn index(mut self, vertices: &Mesh) -> Result<Indexed> {
        self.validate_faces(vertices.positions.len())?;
        let mut corners = self.take_corners(vertices);
        corners.validate().at("among the corners")?;

        let face_normal = |face: usize| polygon_normal(&corners.positions[self.faces.range(face)]);
        let face_normals: Vec<Vec3> = (0..self.faces.len()).map(face_normal).collect();

        // With every face flat, the fragment shader finds the normals and vertices can stay shared.
        let has_given_normals = !corners.normals.is_empty();
        if has_given_normals || self.smoothing_groups.iter().any(|&group| group != FLAT) {
            self.fill_missing_normals(&face_normals, &mut corners.normals);
        }

        let welded = WeldedCorners::new(&self.faces.items, &corners);
        let sources = gather(&self.faces.items, &welded.first_corners);
        let Mesh { influences, morphs, .. } = Selector::new(vertices).gather(&sources);
        let mut mesh = Mesh { influences, morphs, ..Selector::new(&corners).gather(&welded.first_corners) };

        let mut faces = Vec::new();
        let mut triangulator = Triangulator::new();
        for (face, &normal) in face_normals.iter().enumerate() {
            let range = self.faces.range(face);
            let face_vertices = &welded.vertices[range.clone()];
            for triangle in triangulator.triangulate(&corners.positions[range], normal) {
                mesh.indices.extend(triangle.map(|corner| face_vertices[corner]));
                faces.push(face as u32);
            }
        }

        if !has_given_normals || self.derives_morph_normals {
            mesh.derive_morph_normals();
        }
        Ok(Indexed { mesh, sources, faces })
    }

    fn validate_faces(&self, vertex_count: usize) -> Result<()> {
        for (index, face) in self.faces.iter().enumerate() {
            let corner_count = face.len();
            ensure!(
                (3..=MAX_CORNERS).contains(&corner_count),
                "face {index} has {corner_count} corners, and must have 3 to {MAX_CORNERS}"
            );

            let highest = face.iter().copied().max().unwrap_or(0);
            ensure!(
                (highest as usize) < vertex_count,
                "face {index} uses vertex {highest}, but there are {vertex_count}"
            );
        }
        Ok(())
    }

    /// Moves the corner attributes into a mesh with one vertex for each corner, and no indices.
    fn take_corners(&mut self, vertices: &Mesh) -> Mesh {
        Mesh {
            positions: gather(&vertices.positions, &self.faces.items),
            normals: take(&mut self.normals),
            uvs: take(&mut self.uvs),
            colors: take(&mut self.colors),
            attributes: take(&mut self.attributes),
            ..Mesh::default()
        }
    }

    /// Generates the corner normals that are absent or zero.
    fn fill_missing_normals(&self, face_normals: &[Vec3], normals: &mut Vec<Vec3>) {
        normals.resize(self.faces.items.len(), Vec3::ZERO);
        if !normals.contains(&Vec3::ZERO) {
            return;
        }

        let smooth_normals = self.smooth_normals(face_normals);
        for (face, &group) in self.smoothing_groups.iter().enumerate() {
            for corner in self.faces.range(face) {
                if normals[corner] == Vec3::ZERO {
                    let vertex = self.faces.items[corner];
                    let normal = smooth_normals.get(&(vertex, group)).unwrap_or(&face_normals[face]);
                    normals[corner] = normal.normalize_or(Vec3::Y);
                }
            }
        }
    }

    /// The sum of the face normals for each source vertex and smoothing group, flat faces aside.
    fn smooth_normals(&self, face_normals: &[Vec3]) -> HashMap<(u32, u32), Vec3> {
        let mut sums = HashMap::default();
        for (face, &group) in self.smoothing_groups.iter().enumerate() {
            if group == FLAT {
                continue;
            }
            for &vertex in self.faces.get(face) {
                *sums.entry((vertex, group)).or_default() += face_normals[face];
            }
        }
        sums
    }
}

/// Corners merged into one vertex wherever they have the same source vertex and attributes.
struct WeldedCorners {
    /// Each corner's vertex.
    vertices: Vec<u32>,
    /// Each vertex's first corner.
    first_corners: Vec<u32>,
}

impl WeldedCorners {
    /// `sources` has each corner's source vertex.
    fn new(sources: &[u32], corners: &Mesh) -> Self {
        let [_positions, attributes @ ..] = corners.float_attributes();
        let mut keys = Lists::default();
        for (corner, &source) in sources.iter().enumerate() {
            let values = attributes.iter().flat_map(|attribute| attribute.of(corner));
            keys.push(std::iter::once(source).chain(values.copied().map(float_key)));
        }

        let mut vertices = Vec::with_capacity(sources.len());
        let mut first_corners = Vec::new();
        for (first, corner) in first_equal(keys.iter()).into_iter().zip(0..) {
            if first == corner {
                vertices.push(first_corners.len() as u32);
                first_corners.push(corner);
            } else {
                vertices.push(vertices[first as usize]);
            }
        }
        Self { vertices, first_corners }
    }
}

/// Keeps its buffers from one polygon to the next.
struct Triangulator {
    clipper: Earcut<f64>,
    indices: Vec<usize>,
}

impl Triangulator {
    pub fn new() -> Self {
        Self { clipper: Earcut::new(), indices: Vec::new() }
    }

    /// Triangles that index `corners` and keep the polygon's winding.
    pub fn triangulate(&mut self, corners: &[Vec3], normal: Vec3) -> &[[usize; 3]] {
        match corners.len() {
            3 => &[[0, 1, 2]],
            4 => split_quad(corners, normal),
            _ => self.clip_ears(corners, normal),
        }
    }

    fn clip_ears(&mut self, corners: &[Vec3], normal: Vec3) -> &[[usize; 3]] {
        self.indices.clear();
        self.clipper.earcut(
            flattened(corners, normal).map(|corner| corner.to_array().map(f64::from)),
            &[],
            &mut self.indices,
        );

        let (triangles, _) = self.indices.as_chunks_mut();
        for triangle in triangles.iter_mut() {
            if !faces_front(corners, *triangle, normal) {
                triangle.swap(1, 2);
            }
        }
        triangles
    }
}

/// Splits along the diagonal from the first corner, unless that lies outside the quad.
fn split_quad(corners: &[Vec3], normal: Vec3) -> &'static [[usize; 3]] {
    const FROM_FIRST_CORNER: &[[usize; 3]] = &[[0, 1, 2], [0, 2, 3]];
    const FROM_SECOND_CORNER: &[[usize; 3]] = &[[1, 2, 3], [1, 3, 0]];

    let is_inside = FROM_FIRST_CORNER.iter().all(|&triangle| faces_front(corners, triangle, normal));
    if is_inside { FROM_FIRST_CORNER } else { FROM_SECOND_CORNER }
}

fn faces_front(corners: &[Vec3], triangle: [usize; 3], normal: Vec3) -> bool {
    triangle_normal(triangle.map(|corner| corners[corner])).dot(normal) > 0.0
}

fn flattened(corners: &[Vec3], normal: Vec3) -> impl Iterator<Item = Vec2> {
    let (u, v) = normal.normalize_or(Vec3::Z).any_orthonormal_pair();
    corners.iter().map(move |&corner| Vec2::from([u, v].map(|axis| axis.dot(corner - corners[0]))))
}

/// Each ear is tested against the corners that turn inwards. Where edges meet, ears run out, and all diagonals are searched.
fn clipping_steps(corners: &[Vec3]) -> u64 {
    if corners.len() < LARGE_POLYGON {
        return 0;
    }
    let flat = Vec::from_iter(flattened(corners, polygon_normal(corners)));
    let side = |[from, to]: [Vec2; 2], point: Vec2| (to - from).perp_dot(point - from);
    let inward = flat.array_windows().filter(|&&[a, b, c]| side([a, b], c) <= 0.0).count();

    let meet = |[a, b]: [Vec2; 2], [c, d]: [Vec2; 2]| {
        (a.min(b).cmple(c.max(d)) & c.min(d).cmple(a.max(b))).all()
            && side([a, b], c) * side([a, b], d) <= 0.0
            && side([c, d], a) * side([c, d], b) <= 0.0
    };
    let meets_later_edge = |&(index, &edge): &(usize, &[Vec2; 2])| {
        flat[index + 2..].array_windows().any(|&later| meet(edge, later))
    };
    let meetings = flat.array_windows().enumerate().filter(meets_later_edge).count();

    let [count, inward, meetings] = [flat.len(), inward, meetings].map(|count| count as u64);
    count * (inward * STEPS_PER_EAR_TEST + count + meetings * meetings / 2)
}
