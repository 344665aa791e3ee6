//! Small pictures of a surface from all round, which tell what is seen of it and how much it covers.

use crate::bounds::Aabb;
use crate::mesh::mesh::as_triangles;
use glam::{Mat3, Vec2, Vec3, Vec3Swizzles};

/// Triangles whose boxes fill the picture this many times over would take too long to draw.
const MOST_OVERDRAW: f32 = 150.0;

/// The pictures reach this much farther than the surface, so that it may grow.
const MARGIN: f32 = 1.25;

const GOLDEN_ANGLE: f32 = 2.399_963;

/// Orthographic cameras that are spread evenly over a sphere, and the memory for one picture.
pub(crate) struct Lens {
    /// For each view, from model space to pixels. z points at the camera.
    views: Vec<Mat3>,
    center: Vec3,
    side: usize,
    depths: Vec<f32>,
    /// For each pixel that has a depth, its place in `hits`.
    places: Vec<u32>,
    hits: Vec<Hit>,
    projected: Vec<Vec3>,
}

/// A point of a triangle that lies behind a pixel's centre.
#[derive(Clone, Copy)]
pub(crate) struct Hit {
    pub pixel: u32,
    pub triangle: u32,
    /// Of the three corners.
    pub weights: Vec3,
    pub is_back: bool,
}

impl Lens {
    /// `pixels` span the diagonal of `bounds`. `None` if that has no size, or `triangles` would take too long to draw.
    pub fn new(positions: &[Vec3], triangles: &[u32], pixels: usize, view_count: usize) -> Option<Self> {
        let bounds_of =
            |indices: &[u32]| Aabb::from_points(indices.iter().map(|&index| positions[index as usize]));
        let bounds = bounds_of(triangles);
        let filled: f32 = triangles.chunks(3).map(|corners| bounds_of(corners).diagonal().powi(2)).sum();
        let scale = pixels as f32 / bounds.diagonal();
        if !scale.is_normal() || !(0.0..MOST_OVERDRAW).contains(&(filled / bounds.diagonal().powi(2))) {
            return None;
        }

        let view = |index: usize| {
            let height = 1.0 - (2 * index + 1) as f32 / view_count as f32;
            let around = Vec2::from_angle(GOLDEN_ANGLE * index as f32 + 0.3) * (1.0 - height * height).sqrt();
            let to_camera = Vec3::new(around.x, height, around.y);
            // A roll keeps the rows of pixels from lining up with upright edges.
            let right = (Vec3::Y + 0.4 * Vec3::Y.cross(to_camera)).cross(to_camera).normalize();
            Mat3::from_cols(right, to_camera.cross(right), to_camera).transpose() * scale
        };
        let side = (MARGIN * pixels as f32) as usize;
        Some(Self {
            views: (0..view_count).map(view).collect(),
            center: bounds.center(),
            side,
            depths: vec![f32::MIN; side * side],
            places: vec![0; side * side],
            hits: Vec::new(),
            projected: Vec::new(),
        })
    }

    pub fn view_count(&self) -> usize {
        self.views.len()
    }

    pub fn pixel_count(&self) -> usize {
        self.depths.len()
    }

    /// The unit direction towards a view's camera.
    pub fn to_camera(&self, view: usize) -> Vec3 {
        self.views[view].row(2).normalize()
    }

    /// The nearest hit behind each covered pixel, of those that `keeps` lets through.
    pub fn shoot(
        &mut self,
        view: usize,
        positions: &[Vec3],
        triangles: &[u32],
        mut keeps: impl FnMut(&Hit) -> bool,
    ) -> &[Hit] {
        for hit in self.hits.drain(..) {
            self.depths[hit.pixel as usize] = f32::MIN;
        }
        let middle = Vec2::splat(self.side as f32 / 2.0).extend(0.0);
        self.projected.clear();
        self.projected.extend(positions.iter().map(|&at| self.views[view] * (at - self.center) + middle));

        for (corners, triangle) in as_triangles(triangles).iter().zip(0..) {
            self.draw(corners.map(|corner| self.projected[corner as usize]), triangle, &mut keeps);
        }
        &self.hits
    }

    /// The pixels that some triangles cover, in all views together.
    pub fn coverage(&mut self, positions: &[Vec3], triangles: &[u32], shows_backs: bool) -> f32 {
        let view_count = self.view_count();
        let covered = |view| self.shoot(view, positions, triangles, |hit| shows_backs || !hit.is_back).len();
        (0..view_count).map(covered).sum::<usize>() as f32
    }

    #[inline]
    fn draw(&mut self, [a, b, c]: [Vec3; 3], triangle: u32, keeps: &mut impl FnMut(&Hit) -> bool) {
        // Casts round towards zero, and pixel centres lie on whole numbers.
        let first = (a.min(b).min(c).xy() + 1.0).to_array().map(|at| at as u32);
        let end =
            (a.max(b).max(c).xy() + 1.0).min(Vec2::splat(self.side as f32)).to_array().map(|at| at as u32);
        let [to_b, to_c] = [b.xy() - a.xy(), c.xy() - a.xy()];
        let area = to_b.perp_dot(to_c);
        if first[0] >= end[0] || first[1] >= end[1] || !area.is_normal() {
            return;
        }

        let depths = Vec3::new(a.z, b.z, c.z);
        let [for_b, for_c] = [-to_c.perp() / area, to_b.perp() / area];
        for y in first[1]..end[1] {
            for x in first[0]..end[0] {
                let offset = Vec2::new(x as f32, y as f32) - a.xy();
                let [of_b, of_c] = [offset.dot(for_b), offset.dot(for_c)];
                if of_b >= 0.0 && of_c >= 0.0 && of_b + of_c <= 1.0 {
                    let weights = Vec3::new(1.0 - of_b - of_c, of_b, of_c);
                    let hit = Hit { pixel: y * self.side as u32 + x, triangle, weights, is_back: area < 0.0 };
                    let depth = weights.dot(depths);
                    if depth > self.depths[hit.pixel as usize] && keeps(&hit) {
                        self.record(hit, depth);
                    }
                }
            }
        }
    }

    #[inline]
    fn record(&mut self, hit: Hit, depth: f32) {
        let pixel = hit.pixel as usize;
        if std::mem::replace(&mut self.depths[pixel], depth) == f32::MIN {
            self.places[pixel] = self.hits.len() as u32;
            self.hits.push(hit);
        } else {
            self.hits[self.places[pixel] as usize] = hit;
        }
    }
}
