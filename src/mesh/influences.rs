//! Skin weights, any number for each vertex, and the two ways of blending bones by them.
//!
//! Dual quaternions (Kavan and others, 2008) come from the palette's matrices, as in `rigl/dual_skin.glsl`. Each bone is
//! split into a stretch and a rigid motion. The stretches blend linearly and apply first.

use super::lists::Lists;
use crate::anim::rotation_of;
use crate::error::{Result, ensure};
use foldhash::HashMap;
use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A, Vec4};
use std::ops::Range;

/// A weight or a sum of weights that is off by no more than this has only been rounded.
const ROUNDING_TOLERANCE: f32 = 0.01;

/// How strongly one bone moves one vertex.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Influence {
    /// An index into the skin's joint list until the model is built, and into the model's bones after.
    pub bone: u32,
    pub weight: f32,
}

/// For each vertex, any number of `(joint, weight)` pairs. `joint` counts in the skin's joint list.
///
/// Weights are renormalised when the mesh is added to a model. A vertex whose weights are all zero
/// follows its first joint.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Influences {
    pub(crate) lists: Lists<Influence>,
    /// For each vertex, or empty if all are skinned linearly.
    pub(crate) duals: Vec<DualBlend>,
}

/// The result of [`Influences::normalized`].
pub(crate) struct Normalized {
    pub influences: Influences,
    /// How many vertices were off by more than rounding.
    pub corrected: usize,
}

impl<Vertex: IntoIterator<Item = (u32, f32)>> FromIterator<Vertex> for Influences {
    fn from_iter<I: IntoIterator<Item = Vertex>>(vertices: I) -> Self {
        let mut influences = Self::default();
        for vertex in vertices {
            influences.push(vertex);
        }
        influences
    }
}

impl Influences {
    /// Adds the next vertex.
    pub fn push(&mut self, vertex: impl IntoIterator<Item = (u32, f32)>) {
        self.lists.push(vertex.into_iter().map(|(bone, weight)| Influence { bone, weight }));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.lists.len() == 0
    }

    /// A vertex's influences: heaviest first once normalised, and none in an unskinned mesh.
    #[inline]
    pub(crate) fn of(&self, vertex: usize) -> &[Influence] {
        if self.is_empty() { &[] } else { self.lists.get(vertex) }
    }

    /// The bone that moves a vertex most, once normalised.
    pub(crate) fn main_bone(&self, vertex: usize) -> Option<usize> {
        self.of(vertex).first().map(|heaviest| heaviest.bone as usize)
    }

    /// Each vertex's influences in turn.
    pub(super) fn by_vertex(&self) -> impl Iterator<Item = &[Influence]> {
        self.lists.iter()
    }

    /// The bones that move `vertices`, with repeats.
    pub(super) fn bones_of(&self, vertices: &[u32]) -> impl Iterator<Item = u32> {
        vertices.iter().flat_map(|&vertex| self.of(vertex as usize)).map(|influence| influence.bone)
    }

    #[inline]
    pub(crate) fn dual(&self, vertex: usize) -> DualBlend {
        self.duals.get(vertex).copied().unwrap_or_default()
    }

    /// Gives each vertex that has several bones its share of dual-quaternion skinning, with no margin yet.
    pub(crate) fn set_dual_shares(&mut self, shares: &[f32]) {
        self.duals.clear();
        for (influences, &share) in self.lists.iter().zip(shares) {
            let share = if influences.len() > 1 && share > 0.0 { share.min(1.0) } else { 0.0 };
            self.duals.push(DualBlend { share, margin: 0.0 });
        }
        if self.duals.iter().all(|dual| dual.share == 0.0) {
            self.duals = Vec::new();
        }
    }

    /// The matrix that skins a vertex which blend shapes have put at `position`.
    #[inline]
    pub(crate) fn skin(&self, vertex: usize, position: Vec3, palette: &[Affine3A]) -> Affine3A {
        let linear = self.blend(vertex, palette);
        let dual = self.dual(vertex);
        if dual.share > 0.0 { dual.mix(linear, self.of(vertex), palette, position) } else { linear }
    }

    /// A vertex's matrix under linear skinning; the identity in an unskinned mesh.
    #[inline]
    pub(crate) fn blend(&self, vertex: usize, palette: &[Affine3A]) -> Affine3A {
        if self.is_empty() {
            return Affine3A::IDENTITY;
        }

        let mut sum = Affine3A::ZERO;
        for &Influence { bone, weight } in self.of(vertex) {
            let matrix = &palette[bone as usize];
            sum.matrix3 += matrix.matrix3 * weight;
            sum.translation += matrix.translation * weight;
        }
        sum
    }

    /// The most influences that any vertex has.
    pub(super) fn max_per_vertex(&self) -> usize {
        self.by_vertex().map(|influences| influences.len()).max().unwrap_or(0)
    }

    /// The smallest range that holds every bone in use.
    pub(super) fn bone_range(&self) -> Range<u32> {
        let bones = self.lists.items.iter().map(|influence| influence.bone);
        let start = bones.clone().min().unwrap_or(0);
        let end = bones.max().map_or(0, |last| last + 1);
        start..end
    }

    /// The bone with the most weight over all vertices. A tie goes to the lowest bone.
    pub(super) fn heaviest_bone(&self) -> Option<u32> {
        let mut totals = HashMap::<u32, f32>::default();
        for &Influence { bone, weight } in &self.lists.items {
            *totals.entry(bone).or_default() += weight;
        }

        totals.keys().copied().max_by(|a, b| totals[a].total_cmp(&totals[b]).then(b.cmp(a)))
    }

    /// The influences of the listed vertices, in that order.
    pub(crate) fn gather(&self, vertices: &[u32]) -> Self {
        if self.is_empty() {
            return Self::default();
        }

        let mut gathered = Self::default();
        for &vertex in vertices {
            gathered.lists.push(self.of(vertex as usize).iter().copied());
            gathered.duals.extend(self.duals.get(vertex as usize));
        }
        gathered
    }

    pub(super) fn append(&mut self, other: &Self) {
        if !other.duals.is_empty() {
            self.duals.resize(self.lists.len(), DualBlend::default());
            self.duals.extend(&other.duals);
        }
        for influences in other.by_vertex() {
            self.lists.push(influences.iter().copied());
        }
        if !self.duals.is_empty() {
            self.duals.resize(self.lists.len(), DualBlend::default());
        }
    }

    /// Merges repeated joints, drops zero weights, sorts and scales to a sum of 1.
    pub(crate) fn normalized(&self, vertex_count: usize, joint_count: usize) -> Result<Normalized> {
        let found = self.lists.len();
        ensure!(found == vertex_count, "{vertex_count} positions come with {found} sets of weights");

        let mut normalized = Self { duals: self.duals.clone(), ..Self::default() };
        let mut corrected = 0;
        let mut kept = Vec::new();
        for (vertex, given) in self.by_vertex().enumerate() {
            let sum: f32 = given.iter().map(|influence| influence.weight.max(0.0)).sum();
            let is_finite = sum.is_finite() && given.iter().all(|influence| influence.weight.is_finite());
            ensure!(is_finite, "a weight of vertex {vertex} is not finite");

            let has_negative = given.iter().any(|influence| influence.weight < -ROUNDING_TOLERANCE);
            if has_negative || (sum - 1.0).abs() > ROUNDING_TOLERANCE {
                corrected += 1;
            }

            keep_positive(given, sum, &mut kept);
            merge_repeated_joints(&mut kept);

            let highest_joint = kept[kept.len() - 1].bone;
            ensure!(
                (highest_joint as usize) < joint_count,
                "vertex {vertex} follows joint {highest_joint}, but the skin has {joint_count}"
            );

            kept.sort_by(|a, b| b.weight.total_cmp(&a.weight));
            normalized.lists.push(kept.iter().copied());
        }
        Ok(Normalized { influences: normalized, corrected })
    }
}

/// Fills `kept` with the positive weights divided by their `sum`. If there are none, the first joint gets
/// all the weight.
fn keep_positive(given: &[Influence], sum: f32, kept: &mut Vec<Influence>) {
    kept.clear();
    for &Influence { bone, weight } in given {
        if weight > 0.0 {
            kept.push(Influence { bone, weight: weight / sum });
        }
    }

    if kept.is_empty() {
        let first_joint = given.first().map_or(0, |influence| influence.bone);
        kept.push(Influence { bone: first_joint, weight: 1.0 });
    }
}

/// Sorts at least one influence by joint, and adds up the weights of equal joints.
fn merge_repeated_joints(influences: &mut Vec<Influence>) {
    influences.sort_unstable_by_key(|influence| influence.bone);

    let mut last = 0;
    for next in 1..influences.len() {
        let influence = influences[next];
        if influence.bone == influences[last].bone {
            influences[last].weight += influence.weight;
        } else {
            last += 1;
            influences[last] = influence;
        }
    }
    influences.truncate(last + 1);
}

/// How one vertex mixes dual-quaternion skinning with linear.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct DualBlend {
    /// From 0, which is linear, to 1.
    pub share: f32,
    /// How far the vertex may get from where linear skinning puts it, in its own units.
    ///
    /// Each bone's box holds a ball of this radius around the vertex. The posed boxes together then hold the weighted
    /// mean of those balls, which is a ball around the linear result, and the vertex is kept within that.
    pub margin: f32,
}

impl DualBlend {
    /// The skinning matrix of a vertex at `position`, given its `linear` one.
    pub fn mix(
        self,
        linear: Affine3A,
        influences: &[Influence],
        palette: &[Affine3A],
        position: Vec3,
    ) -> Affine3A {
        let dual = blend_dual(influences, palette);
        let deviation = dual.transform_point3(position).distance(linear.transform_point3(position));
        let allowed = self.margin * mean_least_stretch(influences, palette);
        let share = if self.share * deviation > allowed { allowed / deviation } else { self.share };
        Affine3A {
            matrix3: linear.matrix3 * (1.0 - share) + dual.matrix3 * share,
            translation: linear.translation.lerp(dual.translation, share),
        }
    }
}

/// The skinning matrix by dual quaternions alone. Each takes the sign that is nearer to the first.
pub(crate) fn blend_dual(influences: &[Influence], palette: &[Affine3A]) -> Affine3A {
    let mut first = None;
    let mut real = Vec4::ZERO;
    let mut dual = Vec4::ZERO;
    let mut stretch = Mat3A::ZERO;
    for &Influence { bone, weight } in influences {
        let matrix = &palette[bone as usize];
        let rotation = rotation_of(&matrix.matrix3);
        let reference = *first.get_or_insert(rotation);
        let signed_weight = if rotation.dot(reference) < 0.0 { -weight } else { weight };

        real += Vec4::from(rotation) * signed_weight;
        dual += quaternion_product(matrix.translation.extend(0.0), rotation.into()) * signed_weight;
        stretch += Mat3A::from_quat(rotation).transpose() * matrix.matrix3 * weight;
    }

    let length = real.length();
    let rotation = Quat::from_vec4(real / length);
    let translation = quaternion_product(dual / length, rotation.conjugate().into());
    Affine3A { matrix3: Mat3A::from_quat(rotation) * stretch, translation: Vec3A::from_vec4(translation) }
}

/// The weighted mean of a bound on how much each bone shrinks any direction, by Gershgorin's circles.
pub(crate) fn mean_least_stretch(influences: &[Influence], palette: &[Affine3A]) -> f32 {
    let least_stretch = |matrix: &Mat3A| {
        let products = matrix.transpose() * *matrix;
        let diagonal = Vec3A::new(products.x_axis.x, products.y_axis.y, products.z_axis.z);
        let row_sums = products.x_axis.abs() + products.y_axis.abs() + products.z_axis.abs();
        (2.0 * diagonal - row_sums).min_element().max(0.0).sqrt()
    };
    influences
        .iter()
        .map(|influence| influence.weight * least_stretch(&palette[influence.bone as usize].matrix3))
        .sum()
}

/// The product of quaternions of any length.
fn quaternion_product(a: Vec4, b: Vec4) -> Vec4 {
    (Quat::from_vec4(a) * Quat::from_vec4(b)).into()
}
