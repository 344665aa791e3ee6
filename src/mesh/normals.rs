//! Face normals, the repair of vertex normals, and normals that follow vertices that move.

use super::lists::Lists;
use super::mesh::Mesh;
use super::morph_target::MorphTarget;
use super::weld::surface_points;
use foldhash::HashMap;
use glam::Vec3;

/// A triangle's normal, as long as twice its area.
pub(crate) fn area_normal(positions: &[Vec3], triangle: [u32; 3]) -> Vec3 {
    triangle_normal(triangle.map(|vertex| positions[vertex as usize]))
}

/// [`area_normal`] from the positions of the corners.
pub(super) fn triangle_normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}

/// A polygon's normal, as long as twice its area.
pub(crate) fn polygon_normal(corners: &[Vec3]) -> Vec3 {
    let first = corners[0];
    corners[1..].array_windows().map(|&[from, to]| triangle_normal([first, from, to])).sum()
}

/// For each vertex, the sum of the area normals of the triangles around it.
pub(crate) fn normal_sums(positions: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; positions.len()];
    for &triangle in triangles {
        let normal = area_normal(positions, triangle);
        for vertex in triangle {
            sums[vertex as usize] += normal;
        }
    }
    sums
}

impl Mesh {
    /// Makes normals and tangents unit length. Normals of zero length take the direction of their faces.
    pub(crate) fn repair_normals(&mut self) {
        let has_zero_normal = self.normals.iter().any(|normal| normal.try_normalize().is_none());
        if has_zero_normal {
            let sums = normal_sums(&self.positions, self.triangles());
            for (normal, sum) in self.normals.iter_mut().zip(sums) {
                *normal = normal.normalize_or(sum.normalize_or(Vec3::Y));
            }
        }

        for normal in &mut self.normals {
            *normal = normal.normalize();
        }

        for tangent in &mut self.tangents {
            let sign = 1f32.copysign(tangent.w);
            *tangent = tangent.truncate().normalize_or(Vec3::X).extend(sign);
        }
    }

    /// Gives normal offsets to the blend shapes that have none.
    pub(crate) fn derive_morph_normals(&mut self) {
        if self.normals.is_empty() || self.morphs.is_empty() {
            return;
        }

        let mut morphs = std::mem::take(&mut self.morphs);
        let adjacency = Adjacency::new(self);
        let mut of_surfaces = Vec::new();
        for target in morphs.iter_mut().filter(|target| target.normals.is_empty()) {
            let completed = adjacency.with_normals(target);
            let given = std::mem::replace(target, completed);
            if given.moves_colors_or_uvs() {
                of_surfaces.push(MorphTarget { positions: Vec::new(), ..given });
            }
        }
        morphs.extend(of_surfaces);
        self.morphs = morphs;
    }
}

/// The triangles around each point of a surface. Vertices with the same position and normal are one
/// point, so UV seams and material borders stay closed.
pub(crate) struct Adjacency<'a> {
    mesh: &'a Mesh,
    /// Each vertex's point, which is numbered as its first vertex is.
    points: Vec<u32>,
    vertices_by_point: Lists<u32>,
    triangles_by_point: Lists<u32>,
}

#[derive(Clone, Copy, Default)]
struct Displacement {
    position: Vec3,
    normal: Vec3,
}

impl<'a> Adjacency<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
        let points = surface_points(mesh);
        let vertices_by_point = Lists::group(points.len(), points.iter().copied().zip(0..));

        let corners = mesh.triangles().as_flattened().iter().zip(0..);
        let triangles = corners.map(|(&vertex, corner)| (points[vertex as usize], corner / 3));
        let triangles_by_point = Lists::group(points.len(), triangles);

        Self { mesh, points, vertices_by_point, triangles_by_point }
    }

    /// `target` in vertex order, with offsets that turn each normal as the surface around it turns.
    pub fn with_normals(&self, target: &MorphTarget) -> MorphTarget {
        let mut offsets = HashMap::<u32, Displacement>::default();
        for (&vertex, &offset) in target.vertices.iter().zip(&target.positions) {
            offsets.entry(vertex).or_default().position += offset;
        }

        let has_normals = !self.mesh.normals.is_empty();
        if has_normals {
            self.add_normal_offsets(&target.vertices, &mut offsets);
        }

        let mut sorted = Vec::from_iter(offsets);
        sorted.sort_unstable_by_key(|&(vertex, _)| vertex);

        let positions = sorted.iter().map(|&(vertex, offset)| (vertex, offset.position));
        let mut completed = target.sibling(positions);
        if has_normals {
            completed.normals = sorted.iter().map(|(_, offset)| offset.normal).collect();
        }
        completed
    }

    /// Turns the normals of all points that share a triangle with a moved vertex.
    fn add_normal_offsets(&self, moved_vertices: &[u32], offsets: &mut HashMap<u32, Displacement>) {
        let moved_points = self.distinct_points(moved_vertices.iter().copied());
        let moved_triangles = moved_points.into_iter().flat_map(|point| self.triangles_around(point));

        for point in self.distinct_points(moved_triangles.flatten()) {
            let Some(normal_offset) = self.normal_offset(point, offsets) else { continue };
            for &vertex in self.vertices_by_point.get(point as usize) {
                offsets.entry(vertex).or_default().normal = normal_offset;
            }
        }
    }

    /// How a point's normal changes under the position `offsets`. `None` if it has no normal, or the
    /// surface does not turn there.
    fn normal_offset(&self, point: u32, offsets: &HashMap<u32, Displacement>) -> Option<Vec3> {
        let normal = self.mesh.normals[point as usize];
        if normal == Vec3::ZERO {
            return None;
        }

        let moved_position = |vertex: u32| {
            let offset = offsets.get(&vertex).map_or(Vec3::ZERO, |offset| offset.position);
            self.mesh.positions[vertex as usize] + offset
        };
        let mut before = Vec3::ZERO;
        let mut after = Vec3::ZERO;
        for triangle in self.triangles_around(point) {
            before += area_normal(&self.mesh.positions, triangle);
            after += triangle_normal(triangle.map(moved_position));
        }

        let cross = before.cross(after);
        let axis = cross.try_normalize()?;
        let angle = cross.length().atan2(before.dot(after));
        Some(normal.rotate_axis(axis, angle) - normal)
    }

    fn triangles_around(&self, point: u32) -> impl Iterator<Item = [u32; 3]> {
        let triangles = self.mesh.triangles();
        self.triangles_by_point.get(point as usize).iter().map(|&index| triangles[index as usize])
    }

    /// The points of `vertices`, in order and once each.
    fn distinct_points(&self, vertices: impl Iterator<Item = u32>) -> Vec<u32> {
        let mut points: Vec<u32> = vertices.map(|vertex| self.points[vertex as usize]).collect();
        points.sort_unstable();
        points.dedup();
        points
    }
}
