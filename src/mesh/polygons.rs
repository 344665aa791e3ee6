//! Face-centric data, as modelling tools keep it, turned into indexed triangles.

use super::indexed::gather;
use super::lists::Lists;
use super::process::weld::{bits, first_equal};
use super::{Influences, Mesh, MorphTarget, Selector};
use crate::Result;
use crate::error::ensure;
use foldhash::HashMap;
use glam::{Vec2, Vec3, Vec4};

/// Ear clipping is quadratic at worst.
const MOST_CORNERS: usize = 10_000;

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
    pub(crate) smoothing: Vec<u32>,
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
        self.smoothing.push(smoothing_group);
    }

    /// Splits `vertices`, the checked per-vertex data, wherever corners differ.
    pub(crate) fn index(mut self, vertices: &Mesh) -> Result<Indexed> {
        let places = self.corner_positions(vertices)?;
        let generates = self.normals.is_empty();
        let face_normals: Vec<Vec3> =
            (0..self.faces.len()).map(|face| polygon_normal(&places[self.faces.range(face)])).collect();
        let (normals, uvs, colors, attributes) =
            (std::mem::take(&mut self.normals), self.uvs, self.colors, self.attributes);
        let mut corners = Mesh { positions: places, normals, uvs, colors, attributes, ..Mesh::default() };
        corners.validate().map_err(|error| error.at("among the corners"))?;
        // With every face flat, the fragment shader finds the normals and vertices can stay shared.
        if !generates || self.smoothing.iter().any(|&group| group != 0) {
            generate_normals(&self.faces, &self.smoothing, &face_normals, &mut corners.normals);
        }

        let (numbers, distinct) = distinct_corners(&self.faces.items, &corners);
        let sources = gather(&self.faces.items, &distinct);
        let Mesh { influences, morphs, .. } = Selector::new(vertices).gather(&sources);
        let mut mesh = Mesh { influences, morphs, ..Selector::new(&corners).gather(&distinct) };
        let (mut faces, mut clipper, mut triangles) = (Vec::new(), earcut::Earcut::new(), Vec::new());
        for (face, &normal) in face_normals.iter().enumerate() {
            let range = self.faces.range(face);
            triangulate(&corners.positions[range.clone()], normal, &mut clipper, &mut triangles);
            mesh.indices.extend(triangles.iter().map(|&corner| numbers[range.start + corner]));
            faces.resize(mesh.indices.len() / 3, face as u32);
        }
        if generates {
            mesh.derive_morph_normals();
        }
        Ok(Indexed { mesh, sources, faces })
    }

    fn corner_positions(&self, vertices: &Mesh) -> Result<Vec<Vec3>> {
        let count = vertices.positions.len();
        for (index, face) in self.faces.iter().enumerate() {
            ensure!(
                (3..=MOST_CORNERS).contains(&face.len()),
                "face {index} has {} corners, and must have 3 to {MOST_CORNERS}",
                face.len()
            );
            let last = face.iter().max().unwrap_or(&0);
            ensure!((*last as usize) < count, "face {index} uses vertex {last}, but there are {count}");
        }
        Ok(gather(&vertices.positions, &self.faces.items))
    }
}

/// As long as twice the polygon's area.
pub(crate) fn polygon_normal(corners: &[Vec3]) -> Vec3 {
    corners[1..].windows(2).map(|edge| (edge[0] - corners[0]).cross(edge[1] - corners[0])).sum()
}

fn generate_normals(faces: &Lists<u32>, smoothing: &[u32], face_normals: &[Vec3], normals: &mut Vec<Vec3>) {
    normals.resize(faces.items.len(), Vec3::ZERO);
    let corners = || (0..faces.len()).flat_map(|face| faces.range(face).map(move |corner| (face, corner)));
    let mut sums = HashMap::<(u32, u32), Vec3>::default();
    if normals.contains(&Vec3::ZERO) {
        for (face, corner) in corners().filter(|&(face, _)| smoothing[face] != 0) {
            *sums.entry((faces.items[corner], smoothing[face])).or_default() += face_normals[face];
        }
    }
    for (face, corner) in corners() {
        if normals[corner] == Vec3::ZERO {
            normals[corner] = sums
                .get(&(faces.items[corner], smoothing[face]))
                .unwrap_or(&face_normals[face])
                .normalize_or(Vec3::Y);
        }
    }
}

/// Each corner's vertex number, and each vertex's first corner.
fn distinct_corners(sources: &[u32], corners: &Mesh) -> (Vec<u32>, Vec<u32>) {
    let (columns, mut keys) = (corners.columns(), Lists::default());
    for (corner, &source) in sources.iter().enumerate() {
        let present = columns[1..].iter().filter(|column| !column.floats.is_empty());
        let values = present.flat_map(|column| &column.floats[corner * column.width..][..column.width]);
        keys.push([source].into_iter().chain(values.copied().map(bits)));
    }
    let (mut numbers, mut distinct) = (first_equal(keys.iter()), Vec::new());
    for corner in 0..numbers.len() {
        let first = numbers[corner] as usize;
        numbers[corner] = if first == corner { distinct.len() as u32 } else { numbers[first] };
        distinct.extend((first == corner).then_some(corner as u32));
    }
    (numbers, distinct)
}

/// Fills `triangles` with corner numbers that keep the polygon's winding.
fn triangulate(
    corners: &[Vec3],
    normal: Vec3,
    clipper: &mut earcut::Earcut<f64>,
    triangles: &mut Vec<usize>,
) {
    let faces_front =
        |[a, b, c]: [usize; 3]| polygon_normal(&[corners[a], corners[b], corners[c]]).dot(normal) > 0.0;
    triangles.clear();
    match corners.len() {
        3 => triangles.extend([0, 1, 2]),
        4 if faces_front([0, 1, 2]) && faces_front([0, 2, 3]) => triangles.extend([0, 1, 2, 0, 2, 3]),
        4 => triangles.extend([1, 2, 3, 1, 3, 0]),
        _ => {
            let (u, v) = normal.normalize_or(Vec3::Z).any_orthonormal_pair();
            let flat =
                corners.iter().map(|&corner| [u, v].map(|axis| f64::from(axis.dot(corner - corners[0]))));
            clipper.earcut(flat, &[], triangles);
            triangles
                .as_chunks_mut()
                .0
                .iter_mut()
                .filter(|triangle| !faces_front(**triangle))
                .for_each(|triangle| triangle.swap(1, 2));
        }
    }
}
