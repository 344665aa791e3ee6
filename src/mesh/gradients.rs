//! How each skin weight changes across the surface, for accurate normals.
//!
//! A skinned point is `Σ wᵢ Mᵢ p`, so its Jacobian is `Σ wᵢ Aᵢ + Σ (Mᵢ p) ∇wᵢᵀ` (Tarini, Panozzo and
//! Sorkine-Hornung, 2014). Standard skinning leaves the second sum out.

use super::process::morph_normals::points;
use super::{Batch, Influences, Lists, Mesh};
use glam::Vec3;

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

#[derive(Clone, Debug)]
pub(crate) struct Gradients {
    /// A vertex's own influences, and at weight 0 the bones that move only its neighbours.
    pub influences: Influences,
    /// One for each item of `influences`, in the vertex's tangent plane.
    pub slopes: Vec<Vec3>,
}

impl Batch {
    /// The weight gradients, if `normals` asks for them and any is not zero.
    pub(crate) fn gradients(&self, normals: Normals) -> Option<&Gradients> {
        let applies = normals == Normals::Accurate && self.bones.len() > 1 && !self.mesh.normals.is_empty();
        applies.then(|| self.gradients.get_or_init(|| Gradients::new(&self.mesh)).as_ref()).flatten()
    }
}

impl Gradients {
    fn new(mesh: &Mesh) -> Option<Self> {
        let points = points(mesh);
        let fans = mesh.triangles().iter().flat_map(|&[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]);
        let fans = Lists::group(points.len(), fans.map(|corners| (points[corners[0] as usize], corners)));
        let mut of_points = Lists::default();
        for (point, fan) in fans.iter().enumerate() {
            of_points.push(slopes(mesh, fan, mesh.normals[point]));
        }
        let mut result = Self { influences: Influences::default(), slopes: Vec::new() };
        for (vertex, &point) in points.iter().enumerate() {
            let (own, slopes) = (mesh.influences.of(vertex), of_points.get(point as usize));
            let slope = |bone: u32| {
                slopes
                    .binary_search_by_key(&bone, |slope| slope.0)
                    .map_or(Vec3::ZERO, |found| slopes[found].1)
            };
            let others = slopes
                .iter()
                .filter(|slope| own.iter().all(|pair| pair.0 != slope.0))
                .map(|slope| (slope.0, 0.0));
            result.influences.push(own.iter().copied().chain(others));
            result.slopes.extend(result.influences.of(vertex).iter().map(|pair| slope(pair.0)));
        }
        (!of_points.items.is_empty()).then_some(result)
    }
}

/// Each bone's mean gradient over a fan of triangles, by bone. Areas are divided out once for the whole
/// fan, so a degenerate triangle does no harm.
fn slopes(mesh: &Mesh, fan: &[[u32; 3]], normal: Vec3) -> Vec<(u32, Vec3)> {
    let (mut terms, mut area, mut extent) = (Vec::new(), 0.0, 0.0);
    for corners in fan {
        let [a, b, c] = corners.map(|vertex| mesh.positions[vertex as usize]);
        area += (b - a).cross(c - a).dot(normal);
        extent += (b - a).length_squared() + (c - a).length_squared();
        for (&vertex, opposite) in corners.iter().zip([c - b, a - c, b - a]) {
            terms.extend(
                mesh.influences
                    .of(vertex as usize)
                    .iter()
                    .map(|&(bone, weight)| (bone, normal.cross(opposite) * weight)),
            );
        }
    }
    terms.sort_by_key(|term| term.0);
    let sums = terms
        .chunk_by(|a, b| a.0 == b.0)
        .map(|terms| (terms[0].0, terms.iter().map(|term| term.1).sum::<Vec3>()));
    // A fan with no area across its normal has no gradient, and a constant weight leaves only rounding.
    let is_real =
        |&(_, sum): &(u32, Vec3)| f32::abs(area) > 1e-3 * extent && sum.length_squared() > 1e-10 * extent;
    sums.filter(is_real).map(|(bone, sum)| (bone, sum / area)).collect()
}
