//! Gives a simplified surface back the area that it covers.
//!
//! Simplifying cuts corners, so limbs grow thin. No one character shows it, since the error is under a
//! pixel, but a far crowd fades. Moving the remaining vertices outwards makes up for it.

use crate::Aabb;
use crate::mesh::indexed::gather;
use crate::mesh::process::weld::bits;
use foldhash::HashMap;
use glam::{EulerRot, Mat3, Vec3};
use optimesh::rasterizer::analyze_coverage;

/// A level that covers this share of the full area is left as it is.
const CLOSE_ENOUGH: f32 = 0.97;

/// One that cannot be brought back to this share has lost whole limbs, and is of no use.
const LEAST: f32 = 0.94;

/// Triangles whose boxes fill the whole box more often than this would take too long to rasterise.
const MOST_LAYERS: f32 = 300.0;

/// What a surface covers at full detail.
pub(crate) struct Silhouette<'a> {
    positions: &'a [Vec3],
    full: Option<f32>,
}

impl<'a> Silhouette<'a> {
    pub fn new(positions: &'a [Vec3], indices: &[u32]) -> Self {
        Self { positions, full: area(gather(positions, indices)) }
    }

    /// Offsets, none longer than `error`, with which `indices` cover enough. They are empty if none are
    /// needed or nothing can be measured, and `None` if none would do.
    pub fn restore(&self, indices: &[u32], error: f32) -> Option<HashMap<u32, Vec3>> {
        let (Some(full), Some(thin)) = (self.full, area(gather(self.positions, indices))) else {
            return (!indices.is_empty()).then(HashMap::default);
        };
        if thin >= CLOSE_ENOUGH * full {
            return Some(HashMap::default());
        }
        let mut offsets = self.outward(indices);
        let area_at = |distance: f32| {
            let moved = |vertex: &u32| self.positions[*vertex as usize] + offsets[vertex] * distance;
            area(indices.iter().map(moved).collect()).unwrap_or(0.0)
        };
        // The area grows almost in a line, so two secant steps are enough.
        let refine = |distance: f32| {
            (distance * (full - thin) / (area_at(distance) - thin).max(f32::MIN_POSITIVE)).min(error)
        };
        let distance = Some(refine(refine(error))).filter(|&distance| area_at(distance) >= LEAST * full)?;
        offsets.values_mut().for_each(|offset| *offset *= distance);
        Some(offsets)
    }

    /// For each vertex in use, the direction in which moving it grows the surface fastest. It is 1 long
    /// at a tip, and 0 where the surface is flat. Vertices at one place get the same.
    fn outward(&self, indices: &[u32]) -> HashMap<u32, Vec3> {
        let place = |vertex: u32| self.positions[vertex as usize].to_array().map(bits);
        let mut sums = HashMap::<[u32; 3], (Vec3, f32)>::default();
        for &[a, b, c] in indices.as_chunks().0 {
            for corners in [[a, b, c], [b, c, a], [c, a, b]] {
                let [tip, from, to] = corners.map(|vertex| self.positions[vertex as usize]);
                let away = (tip - from).reject_from(to - from).normalize_or_zero();
                let (pull, perimeter) = sums.entry(place(corners[0])).or_default();
                *pull += away * from.distance(to);
                *perimeter += from.distance(to);
            }
        }
        let direction = |(pull, perimeter): (Vec3, f32)| pull / perimeter.max(f32::MIN_POSITIVE);
        indices.iter().map(|&vertex| (vertex, direction(sums[&place(vertex)]))).collect()
    }
}

/// The area of unindexed triangles, seen along three oblique axes.
fn area(mut corners: Vec<Vec3>) -> Option<f32> {
    let oblique = Mat3::from_euler(EulerRot::XYZ, 0.6, 0.7, 0.4);
    corners.iter_mut().for_each(|corner| *corner = oblique * *corner);
    let span = |corners: &[Vec3]| Aabb::from_points(corners.iter().copied()).diagonal().powi(2);
    let layers = corners.chunks(3).map(span).sum::<f32>() / span(&corners);
    (layers < MOST_LAYERS).then(|| {
        let indices = Vec::from_iter(0..corners.len() as u32);
        let seen =
            analyze_coverage(&indices, bytemuck::cast_slice(&corners), corners.len(), size_of::<Vec3>());
        seen.coverage.iter().sum::<f32>() * seen.extent * seen.extent
    })
}
