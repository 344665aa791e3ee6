//! Skin weights: any number a vertex, or at most four packed into 8 bytes.

use super::lists::Lists;
use crate::Result;
use crate::error::ensure;
use glam::Affine3A;

/// Packed weights are whole multiples of one part in this many.
const WEIGHT_STEPS: u32 = 1023;

/// For each vertex, any number of `(joint, weight)` pairs. `joint` counts in the skin's joint list.
///
/// Weights are renormalised when the mesh is added to a model. A vertex whose weights are all zero
/// follows its first joint.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Influences(pub(crate) Lists<(u32, f32)>);

impl<Vertex: IntoIterator<Item = (u32, f32)>> FromIterator<Vertex> for Influences {
    fn from_iter<I: IntoIterator<Item = Vertex>>(vertices: I) -> Self {
        let mut influences = Self::default();
        vertices.into_iter().for_each(|vertex| influences.push(vertex));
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

    /// Heaviest first once normalised; none for an unskinned mesh.
    #[inline]
    pub(crate) fn of(&self, vertex: usize) -> &[(u32, f32)] {
        if self.is_empty() { &[] } else { self.0.get(vertex) }
    }

    /// A vertex's skinning matrix.
    #[inline]
    pub(crate) fn blend(&self, vertex: usize, palette: &[Affine3A]) -> Affine3A {
        let empty = if self.is_empty() { Affine3A::IDENTITY } else { Affine3A::ZERO };
        self.of(vertex).iter().fold(empty, |sum, &(bone, weight)| {
            let bone = &palette[bone as usize];
            Affine3A {
                matrix3: sum.matrix3 + bone.matrix3 * weight,
                translation: sum.translation + bone.translation * weight,
            }
        })
    }

    pub(super) fn gather(&self, vertices: &[u32]) -> Self {
        let present = if self.is_empty() { &[] } else { vertices };
        present.iter().map(|&vertex| self.of(vertex as usize).iter().copied()).collect()
    }

    pub(super) fn append(&mut self, other: &Self) {
        other.0.iter().for_each(|vertex| self.push(vertex.iter().copied()));
    }

    /// Merges repeated joints, drops zero weights, sorts and scales to a sum of 1. Also returns how
    /// many vertices were off by more than rounding.
    pub(crate) fn normalized(&self, vertices: usize, joints: usize) -> Result<(Self, usize)> {
        ensure!(self.0.len() == vertices, "{vertices} positions come with {} sets of weights", self.0.len());
        let (mut result, mut corrected, mut kept) = (Self::default(), 0, Vec::new());
        for (vertex, pairs) in self.0.iter().enumerate() {
            let sum: f32 = pairs.iter().map(|pair| pair.1.max(0.0)).sum();
            let finite = sum.is_finite() && pairs.iter().all(|pair| pair.1.is_finite());
            ensure!(finite, "a weight of vertex {vertex} is not finite");
            corrected += usize::from((sum - 1.0).abs() > 0.01 || pairs.iter().any(|pair| pair.1 < -0.01));
            kept.clear();
            kept.extend(
                pairs.iter().filter(|pair| pair.1 > 0.0).map(|&(joint, weight)| (joint, weight / sum)),
            );
            if kept.is_empty() {
                kept.push((pairs.first().map_or(0, |pair| pair.0), 1.0));
            }
            kept.sort_unstable_by_key(|pair| pair.0);
            kept.dedup_by(|repeat, first| {
                let same = repeat.0 == first.0;
                first.1 += if same { repeat.1 } else { 0.0 };
                same
            });
            let joint = kept[kept.len() - 1].0;
            ensure!(
                (joint as usize) < joints,
                "vertex {vertex} follows joint {joint}, but the skin has {joints}"
            );
            kept.sort_by(|a, b| b.1.total_cmp(&a.1));
            result.push(kept.iter().copied());
        }
        Ok((result, corrected))
    }

    /// The most joints that any vertex follows.
    pub(super) fn widest(&self) -> usize {
        self.0.iter().map(<[_]>::len).max().unwrap_or(0)
    }

    /// The weights as the packed form holds them, so that every deformer agrees.
    pub(super) fn quantized(&self) -> Self {
        let quantize = |pairs: &[(u32, f32)]| {
            let joints: [u32; 4] = std::array::from_fn(|slot| pairs.get(slot).map_or(0, |pair| pair.0));
            let weighted = joints.into_iter().zip(weight_steps(pairs)).filter(|&(_, steps)| steps > 0);
            weighted.map(|(joint, steps)| (joint, steps as f32 / WEIGHT_STEPS as f32))
        };
        self.0.iter().map(quantize).collect()
    }
}

/// Rounds up to four weights by largest remainder, so that they sum to exactly [`WEIGHT_STEPS`].
fn weight_steps(pairs: &[(u32, f32)]) -> [u32; 4] {
    let exact: [f32; 4] =
        std::array::from_fn(|slot| pairs.get(slot).map_or(0.0, |p| p.1 * WEIGHT_STEPS as f32));
    let mut steps = exact.map(|value| value as u32);
    while steps.iter().sum::<u32>() < WEIGHT_STEPS {
        let remainder = |slot: usize| exact[slot] - steps[slot] as f32;
        let neediest = (0..pairs.len()).rev().max_by(|&a, &b| remainder(a).total_cmp(&remainder(b)));
        steps[neediest.unwrap_or(0)] += 1;
    }
    steps
}

/// Four joint bytes counted from `first_bone`, then RGB10A2: the three lighter weights and their
/// number. The heaviest weight is what remains, so unused slots are exactly zero.
pub(super) fn pack_influences(pairs: &[(u32, f32)], first_bone: u32) -> [u32; 2] {
    let joints = std::array::from_fn(|slot| (pairs.get(slot).unwrap_or(&pairs[0]).0 - first_bone) as u8);
    let [_, second, third, fourth] = weight_steps(pairs);
    [u32::from_ne_bytes(joints), second | third << 10 | fourth << 20 | (pairs.len() as u32 - 1) << 30]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packed_weights_sum_to_exactly_one_and_stay_within_a_step() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut vertex =
            |_| (0..rng.u32(1..=4)).map(|joint| (joint + 7, rng.f32().powi(4))).collect::<Vec<_>>();
        let raw: Influences = (0..20_000).map(&mut vertex).collect();
        let (exact, _) = raw.normalized(20_000, 11).unwrap();
        for (exact, rounded) in exact.0.iter().zip(exact.quantized().0.iter()) {
            let [joints, weights] = pack_influences(rounded, 7);
            let lighter = [0, 10, 20].map(|shift| weights >> shift & 1023);
            let steps = [1023 - lighter.iter().sum::<u32>(), lighter[0], lighter[1], lighter[2]];
            let count = (weights >> 30) as usize + 1;
            assert_eq!(steps[..count].iter().sum::<u32>(), 1023);
            assert!(steps.is_sorted_by(|a, b| a >= b) && steps[count - 1] > 0, "{steps:?}");
            for (slot, &(joint, weight)) in exact.iter().enumerate() {
                assert!((steps[slot] as f32 - weight * 1023.0).abs() < 0.76, "{exact:?} became {steps:?}");
                assert!(slot >= count || u32::from(joints.to_ne_bytes()[slot]) + 7 == joint);
            }
        }
    }
}
