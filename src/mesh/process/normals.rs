//! Face normals, and the repair of vertex normals.

use crate::mesh::indexed::Mesh;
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
}
