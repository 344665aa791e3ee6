//! Gives a simplified surface back the area that it covers.
//!
//! Simplifying cuts corners, so limbs grow thin. No one character shows it, since the error is under a
//! pixel, but a far crowd fades. Moving the remaining vertices outwards makes up for it.

use super::lens::Lens;
use crate::mesh::mesh::as_triangles;
use crate::mesh::selector::compact;
use crate::mesh::weld::vector_key;
use foldhash::HashMap;
use glam::Vec3;

/// A surface whose area is within this share of the right one is left as it is.
const GOOD_SHARE: f32 = 0.02;

/// One that cannot be brought within this share has lost entire limbs, and is of no use.
const USABLE_SHARE: f32 = 0.06;

/// The area grows almost linearly as the vertices move out, so this many secant steps are enough.
const SECANT_STEPS: usize = 2;

/// What a surface must cover.
pub(crate) struct Silhouette<'a> {
    pub lens: &'a mut Lens,
    /// In pixels of that lens.
    pub coverage: f32,
    pub shows_backs: bool,
}

/// Sums over the edges that lie opposite one position, in the triangles around it.
#[derive(Default)]
struct OppositeEdges {
    /// The directions from the edges to the position, weighted by the edges' lengths.
    outward: Vec3,
    length: f32,
}

impl Silhouette<'_> {
    /// Vertex offsets, none longer than `error`, with which `indices` cover the right area. They are empty if none
    /// are needed, and `None` if none would do.
    pub fn restore(&mut self, positions: &[Vec3], indices: &[u32], error: f32) -> Option<HashMap<u32, Vec3>> {
        let (used, indices) = compact(indices);
        let positions = Vec::from_iter(used.iter().map(|&vertex| positions[vertex as usize]));
        let directions = outward_directions(&positions, &indices);
        let mut lacking_at = |distance: f32| {
            let moved =
                Vec::from_iter(positions.iter().zip(&directions).map(|(at, way)| at + way * distance));
            1.0 - self.lens.coverage(&moved, &indices, self.shows_backs) / self.coverage.max(1.0)
        };

        let lacking = lacking_at(0.0);
        if lacking.abs() <= GOOD_SHARE {
            return Some(HashMap::default());
        }
        let mut distance = error.copysign(lacking) / 2.0;
        let mut left = lacking_at(distance);
        for _ in 0..SECANT_STEPS {
            if left.abs() > GOOD_SHARE / 2.0 {
                distance = (distance * lacking / (lacking - left)).clamp(-error, error);
                left = lacking_at(distance);
            }
        }
        let offsets = used.into_iter().zip(directions.iter().map(|direction| direction * distance));
        (left.abs() <= USABLE_SHARE).then(|| offsets.collect())
    }
}

/// For each vertex, the direction in which moving it grows the surface fastest. It is 1 long
/// at a tip, and 0 where the surface is flat. Vertices with the same position get the same direction.
fn outward_directions(positions: &[Vec3], indices: &[u32]) -> Vec<Vec3> {
    let mut by_position = HashMap::<_, OppositeEdges>::default();
    for triangle in as_triangles(indices) {
        let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
        for [tip, from, to] in [[a, b, c], [b, c, a], [c, a, b]] {
            let away = (tip - from).reject_from(to - from).normalize_or_zero();
            let length = from.distance(to);
            let edges = by_position.entry(vector_key(tip)).or_default();
            edges.outward += away * length;
            edges.length += length;
        }
    }

    let direction = |&position: &Vec3| {
        let edges = &by_position[&vector_key(position)];
        edges.outward / edges.length.max(f32::MIN_POSITIVE)
    };
    positions.iter().map(direction).collect()
}
