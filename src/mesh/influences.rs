//! Skin weights, any number for each vertex.

use super::lists::Lists;
use crate::error::{Result, ensure};
use foldhash::HashMap;
use glam::Affine3A;
use std::ops::Range;

/// A weight or a sum of weights that is off by no more than this has only been rounded.
const ROUNDING_TOLERANCE: f32 = 0.01;

/// For each vertex, any number of `(joint, weight)` pairs. `joint` counts in the skin's joint list.
///
/// Weights are renormalised when the mesh is added to a model. A vertex whose weights are all zero
/// follows its first joint.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Influences(pub(crate) Lists<(u32, f32)>);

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
        self.0.push(vertex);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.len() == 0
    }

    /// A vertex's influences: heaviest first once normalised, and none in an unskinned mesh.
    #[inline]
    pub(crate) fn of(&self, vertex: usize) -> &[(u32, f32)] {
        if self.is_empty() { &[] } else { self.0.get(vertex) }
    }

    /// Each vertex's influences in turn.
    pub(super) fn by_vertex(&self) -> impl Iterator<Item = &[(u32, f32)]> {
        self.0.iter()
    }

    /// The bones that move `vertices`, with repeats.
    pub(super) fn bones_of(&self, vertices: &[u32]) -> impl Iterator<Item = u32> {
        vertices.iter().flat_map(|&vertex| self.of(vertex as usize)).map(|&(bone, _)| bone)
    }

    /// A vertex's skinning matrix; the identity in an unskinned mesh.
    #[inline]
    pub(crate) fn blend(&self, vertex: usize, palette: &[Affine3A]) -> Affine3A {
        if self.is_empty() {
            return Affine3A::IDENTITY;
        }

        let mut sum = Affine3A::ZERO;
        for &(bone, weight) in self.of(vertex) {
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
        let bones = self.0.items.iter().map(|&(bone, _)| bone);
        let start = bones.clone().min().unwrap_or(0);
        let end = bones.max().map_or(0, |last| last + 1);
        start..end
    }

    /// The bone with the most weight over all vertices. A tie goes to the lowest bone.
    pub(super) fn heaviest_bone(&self) -> Option<u32> {
        let mut totals = HashMap::<u32, f32>::default();
        for &(bone, weight) in &self.0.items {
            *totals.entry(bone).or_default() += weight;
        }

        totals.keys().copied().max_by(|a, b| totals[a].total_cmp(&totals[b]).then(b.cmp(a)))
    }

    /// The influences of the listed vertices, in that order.
    pub(super) fn gather(&self, vertices: &[u32]) -> Self {
        if self.is_empty() {
            return Self::default();
        }
        vertices.iter().map(|&vertex| self.of(vertex as usize).iter().copied()).collect()
    }

    pub(super) fn append(&mut self, other: &Self) {
        for influences in other.by_vertex() {
            self.push(influences.iter().copied());
        }
    }

    /// Merges repeated joints, drops zero weights, sorts and scales to a sum of 1. Also returns how
    /// many vertices were off by more than rounding.
    pub(crate) fn normalized(&self, vertex_count: usize, joint_count: usize) -> Result<(Self, usize)> {
        let found = self.0.len();
        ensure!(found == vertex_count, "{vertex_count} positions come with {found} sets of weights");

        let mut normalized = Self::default();
        let mut corrected = 0;
        let mut kept = Vec::new();
        for (vertex, given) in self.by_vertex().enumerate() {
            let sum: f32 = given.iter().map(|&(_, weight)| weight.max(0.0)).sum();
            let is_finite = sum.is_finite() && given.iter().all(|&(_, weight)| weight.is_finite());
            ensure!(is_finite, "a weight of vertex {vertex} is not finite");

            let has_negative = given.iter().any(|&(_, weight)| weight < -ROUNDING_TOLERANCE);
            if has_negative || (sum - 1.0).abs() > ROUNDING_TOLERANCE {
                corrected += 1;
            }

            keep_positive(given, sum, &mut kept);
            merge_repeated_joints(&mut kept);

            let (highest_joint, _) = kept[kept.len() - 1];
            ensure!(
                (highest_joint as usize) < joint_count,
                "vertex {vertex} follows joint {highest_joint}, but the skin has {joint_count}"
            );

            kept.sort_by(|(_, a), (_, b)| b.total_cmp(a));
            normalized.push(kept.iter().copied());
        }
        Ok((normalized, corrected))
    }
}

/// Fills `kept` with the positive weights divided by their `sum`. If there are none, the first joint gets
/// all the weight.
fn keep_positive(given: &[(u32, f32)], sum: f32, kept: &mut Vec<(u32, f32)>) {
    kept.clear();
    for &(joint, weight) in given {
        if weight > 0.0 {
            kept.push((joint, weight / sum));
        }
    }

    if kept.is_empty() {
        let first_joint = given.first().map_or(0, |&(joint, _)| joint);
        kept.push((first_joint, 1.0));
    }
}

/// Sorts at least one influence by joint, and adds up the weights of equal joints.
fn merge_repeated_joints(influences: &mut Vec<(u32, f32)>) {
    influences.sort_unstable_by_key(|&(joint, _)| joint);

    let mut last = 0;
    for next in 1..influences.len() {
        let (joint, weight) = influences[next];
        let (last_joint, last_weight) = &mut influences[last];
        if joint == *last_joint {
            *last_weight += weight;
        } else {
            last += 1;
            influences[last] = (joint, weight);
        }
    }
    influences.truncate(last + 1);
}
