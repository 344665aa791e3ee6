//! Gives a simplified surface back the area that it covers.
//!
//! Simplifying cuts corners, so limbs grow thin. No one character shows it, since the error is under a
//! pixel, but a far crowd fades. Moving the remaining vertices outwards makes up for it.

use crate::bounds::Aabb;
use crate::mesh::mesh::{as_triangles, gather};
use crate::mesh::weld::vector_key;
use foldhash::HashMap;
use glam::{EulerRot, Mat3, Vec3};
use optimesh::rasterizer::analyze_coverage;

/// A level that covers this share of the full area is left as it is.
const GOOD_COVERAGE: f32 = 0.97;

/// A level that cannot be brought back to this share has lost entire limbs, and is of no use.
const MIN_COVERAGE: f32 = 0.94;

/// Triangles whose boxes fill the surface's box this many times over would take too long to rasterise.
const MAX_OVERDRAW: f32 = 300.0;

/// The area grows almost linearly as the vertices move out, so this many secant steps are enough.
const SECANT_STEPS: usize = 2;

/// What a surface covers at full detail.
pub(crate) struct Silhouette<'a> {
    positions: &'a [Vec3],
    /// `None` if the area cannot be measured.
    full_area: Option<f32>,
}

/// Sums over the edges that lie opposite one position, in the triangles around it.
#[derive(Default)]
struct OppositeEdges {
    /// The directions from the edges to the position, weighted by the edges' lengths.
    outward: Vec3,
    length: f32,
}

impl<'a> Silhouette<'a> {
    pub fn new(positions: &'a [Vec3], indices: &[u32]) -> Self {
        Self { positions, full_area: projected_area(gather(positions, indices)) }
    }

    /// Vertex offsets, none longer than `error`, with which `indices` cover enough. They are empty if none
    /// are needed or nothing can be measured, and `None` if none would do.
    pub fn restore(&self, indices: &[u32], error: f32) -> Option<HashMap<u32, Vec3>> {
        let simplified_area = projected_area(gather(self.positions, indices));
        let Some((full_area, simplified_area)) = self.full_area.zip(simplified_area) else {
            return if indices.is_empty() { None } else { Some(HashMap::default()) };
        };
        if simplified_area >= GOOD_COVERAGE * full_area {
            return Some(HashMap::default());
        }

        let directions = self.outward_directions(indices);
        let area_at = |distance: f32| {
            let moved = |vertex: &u32| self.positions[*vertex as usize] + directions[vertex] * distance;
            projected_area(indices.iter().map(moved).collect()).unwrap_or(0.0)
        };

        let lost = full_area - simplified_area;
        let mut distance = error;
        for _ in 0..SECANT_STEPS {
            let regained = (area_at(distance) - simplified_area).max(f32::MIN_POSITIVE);
            distance = (distance * lost / regained).min(error);
        }

        let covers_enough = area_at(distance) >= MIN_COVERAGE * full_area;
        if !covers_enough {
            return None;
        }

        let mut offsets = directions;
        for offset in offsets.values_mut() {
            *offset *= distance;
        }
        Some(offsets)
    }

    /// For each vertex in use, the direction in which moving it grows the surface fastest. It is 1 long
    /// at a tip, and 0 where the surface is flat. Vertices with the same position get the same direction.
    fn outward_directions(&self, indices: &[u32]) -> HashMap<u32, Vec3> {
        let mut by_position = HashMap::<_, OppositeEdges>::default();
        for triangle in as_triangles(indices) {
            let [a, b, c] = triangle.map(|vertex| self.positions[vertex as usize]);
            for [tip, from, to] in [[a, b, c], [b, c, a], [c, a, b]] {
                let away = (tip - from).reject_from(to - from).normalize_or_zero();
                let length = from.distance(to);

                let edges = by_position.entry(vector_key(tip)).or_default();
                edges.outward += away * length;
                edges.length += length;
            }
        }

        let direction = |vertex: u32| {
            let edges = &by_position[&vector_key(self.positions[vertex as usize])];
            edges.outward / edges.length.max(f32::MIN_POSITIVE)
        };
        indices.iter().map(|&vertex| (vertex, direction(vertex))).collect()
    }
}

/// The area of unindexed triangles, seen along three oblique axes. `None` if they have no size, or would
/// take too long to rasterise.
fn projected_area(mut corners: Vec<Vec3>) -> Option<f32> {
    let oblique = Mat3::from_euler(EulerRot::XYZ, 0.6, 0.7, 0.4);
    for corner in &mut corners {
        *corner = oblique * *corner;
    }

    let box_size = |corners: &[Vec3]| Aabb::from_points(corners.iter().copied()).diagonal().powi(2);
    let overdraw = corners.chunks(3).map(box_size).sum::<f32>() / box_size(&corners);
    if overdraw.is_nan() || overdraw >= MAX_OVERDRAW {
        return None;
    }

    let indices = Vec::from_iter(0..corners.len() as u32);
    let seen = analyze_coverage(&indices, bytemuck::cast_slice(&corners), corners.len(), size_of::<Vec3>());
    Some(seen.coverage.iter().sum::<f32>() * seen.extent * seen.extent)
}
