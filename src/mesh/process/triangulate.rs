//! Cuts simple polygons into triangles.

use super::normals::triangle_normal;
use earcut::Earcut;
use glam::Vec3;

/// Keeps its buffers from one polygon to the next.
pub(crate) struct Triangulator {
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
        let (u, v) = normal.normalize_or(Vec3::Z).any_orthonormal_pair();
        let project = |&corner: &Vec3| [u, v].map(|axis| f64::from(axis.dot(corner - corners[0])));
        self.indices.clear();
        self.clipper.earcut(corners.iter().map(project), &[], &mut self.indices);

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
