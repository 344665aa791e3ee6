//! How each skin weight changes across the surface, for accurate normals.
//!
//! A skinned point is `Σ wᵢ Mᵢ p`, so its Jacobian is `Σ wᵢ Aᵢ + Σ (Mᵢ p) ∇wᵢᵀ` (Tarini, Panozzo and
//! Sorkine-Hornung, 2014). Standard skinning leaves the second sum out.

use super::influences::{Influence, Influences};
use super::lists::Lists;
use super::mesh::Mesh;
use super::weld::surface_points;
use glam::Vec3;

/// A fan with less area across its normal than this, relative to its squared edges, has no gradient.
const MIN_RELATIVE_AREA: f32 = 1e-3;

/// A squared sum below this, relative to the fan's squared edges, is the rounding that a constant weight
/// leaves.
const ROUNDING_NOISE: f32 = 1e-10;

/// How skinned normals and tangents are worked out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Normals {
    /// By the inverse transpose of the blended bone matrix.
    #[default]
    Standard,
    /// Also by how the weights change across the surface, so that they follow it where it slides or tapers.
    Accurate,
}

/// The weight gradients of a mesh.
#[derive(Clone, Debug)]
pub(crate) struct Gradients {
    /// A vertex's own influences, and at weight 0 the bones that move only its neighbours.
    pub influences: Influences,
    /// One gradient for each item of `influences`, in the vertex's tangent plane.
    pub vectors: Vec<Vec3>,
}

struct BoneGradient {
    bone: u32,
    gradient: Vec3,
}

impl Gradients {
    /// `None` if every gradient is zero. The mesh must have normals.
    pub(super) fn new(mesh: &Mesh) -> Option<Self> {
        let points = surface_points(mesh);
        let mut by_point = Lists::default();
        for (fan, &normal) in triangle_fans(mesh, &points).iter().zip(&mesh.normals) {
            by_point.push(fan_gradients(mesh, fan, normal));
        }
        if by_point.items.is_empty() {
            return None;
        }

        let mut gradients = Self { influences: Influences::default(), vectors: Vec::new() };
        for (vertex, &point) in points.iter().enumerate() {
            gradients.push_vertex(mesh.influences.of(vertex), by_point.get(point as usize));
        }
        Some(gradients)
    }

    /// Adds the next vertex, given its own influences and the gradients at its point, sorted by bone.
    fn push_vertex(&mut self, own: &[Influence], gradients: &[BoneGradient]) {
        for influence in own {
            let found = gradients.binary_search_by_key(&influence.bone, |entry| entry.bone);
            self.vectors.push(found.map_or(Vec3::ZERO, |index| gradients[index].gradient));
        }

        let of_neighbours =
            gradients.iter().filter(|entry| own.iter().all(|influence| influence.bone != entry.bone));
        self.vectors.extend(of_neighbours.clone().map(|entry| entry.gradient));

        let weightless = of_neighbours.map(|entry| Influence { bone: entry.bone, weight: 0.0 });
        self.influences.lists.push(own.iter().copied().chain(weightless));
    }
}

/// The triangles around each point, each rotated to begin at that point.
fn triangle_fans(mesh: &Mesh, points: &[u32]) -> Lists<[u32; 3]> {
    let rotations = mesh.triangles().iter().flat_map(|&[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]);
    let by_point = rotations.map(|corners @ [first, ..]| (points[first as usize], corners));
    Lists::group(points.len(), by_point)
}

/// Each bone's mean gradient over a fan of triangles, sorted by bone. Areas are divided out once for the
/// entire fan, so a degenerate triangle does no harm.
fn fan_gradients(mesh: &Mesh, fan: &[[u32; 3]], normal: Vec3) -> Vec<BoneGradient> {
    let mut terms = Vec::new();
    let mut area = 0.0;
    let mut squared_edges = 0.0;
    for corners in fan {
        let [a, b, c] = corners.map(|vertex| mesh.positions[vertex as usize]);
        area += (b - a).cross(c - a).dot(normal);
        squared_edges += (b - a).length_squared() + (c - a).length_squared();

        for (&vertex, opposite_edge) in corners.iter().zip([c - b, a - c, b - a]) {
            for &Influence { bone, weight } in mesh.influences.of(vertex as usize) {
                terms.push(BoneGradient { bone, gradient: normal.cross(opposite_edge) * weight });
            }
        }
    }
    terms.sort_by_key(|term| term.bone);

    let has_area = f32::abs(area) > MIN_RELATIVE_AREA * squared_edges;
    let mut gradients = Vec::new();
    for same_bone in terms.chunk_by(|a, b| a.bone == b.bone) {
        let sum: Vec3 = same_bone.iter().map(|term| term.gradient).sum();
        if has_area && sum.length_squared() > ROUNDING_NOISE * squared_edges {
            gradients.push(BoneGradient { bone: same_bone[0].bone, gradient: sum / area });
        }
    }
    gradients
}
