//! The attributes of a GPU vertex, and the forms in which they are stored.

use crate::mesh::influences::{Influence, Influences};

pub(crate) const MAX_PACKED_INFLUENCES: usize = 4;
/// How many consecutive bones a byte can tell apart.
pub(crate) const MAX_PACKED_BONES: usize = 256;
/// Packed weights have 10 bits, so they are whole multiples of one part in this many.
const WEIGHT_STEPS: u32 = 1023;

/// How precisely vertices are stored on the GPU. Positions are always floats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum VertexFormat {
    /// 10 bits for normals, tangents and weights; 16 bits for UVs and colours that lie in 0 to 1.
    #[default]
    Compact,
    /// 32-bit floats throughout.
    Float,
}

/// How one attribute is stored, with its number of components where that can vary.
///
/// Signed normalised forms are left out: they cannot hold 0 before GL 4.2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Floats(u8),
    Unorm16(u8),
    Rgb10A2,
    Bytes4,
    Uints(u8),
}

impl Encoding {
    /// The size of one value, in 32-bit words.
    pub(super) fn words(self) -> usize {
        match self {
            Self::Floats(count) | Self::Uints(count) => count.into(),
            Self::Unorm16(count) => usize::from(count) / 2,
            Self::Rgb10A2 | Self::Bytes4 => 1,
        }
    }
}

/// Vertex attributes, by shader location.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Attribute {
    Position,
    Normal,
    Tangent,
    Uv0,
    Uv1,
    Color,
    Bones,
    Weights,
    MorphSlice,
    Instance,
    Previous,
    ArrayIndex,
    Host0,
    Host1,
    Host2,
    Host3,
}

pub(super) struct PackedInfluences {
    /// Four bytes that count from the batch's first bone. Unused slots repeat the heaviest bone.
    pub bones: u32,
    /// RGB10A2: the three lighter weights and their number. The heaviest weight is what remains, so unused
    /// slots are exactly zero.
    pub weights: u32,
}

impl PackedInfluences {
    /// Packs one to four influences, heaviest first.
    pub fn new(influences: &[Influence], first_bone: u32) -> Self {
        let bones = std::array::from_fn(|slot| {
            let influence = influences.get(slot).unwrap_or(&influences[0]);
            (influence.bone - first_bone) as u8
        });

        let [_, second, third, fourth] = weight_steps(influences);
        let lighter_count = influences.len() as u32 - 1;
        Self {
            bones: u32::from_ne_bytes(bones),
            weights: second | third << 10 | fourth << 20 | lighter_count << 30,
        }
    }
}

/// The weights as the packed form holds them, so that every deformer agrees. Those that round to zero are
/// dropped.
pub(crate) fn quantize_weights(exact: &Influences) -> Influences {
    let mut quantized = Influences::default();
    for influences in exact.by_vertex() {
        let bone = |slot: usize| influences.get(slot).map_or(0, |influence| influence.bone);
        let kept = weight_steps(influences).into_iter().enumerate().filter(|&(_, steps)| steps > 0);
        quantized.push(kept.map(|(slot, steps)| (bone(slot), steps as f32 / WEIGHT_STEPS as f32)));
    }
    quantized
}

/// Rounds up to four weights by largest remainder, so that they sum to exactly [`WEIGHT_STEPS`].
fn weight_steps(influences: &[Influence]) -> [u32; MAX_PACKED_INFLUENCES] {
    let mut exact = [0.0; MAX_PACKED_INFLUENCES];
    for (scaled, influence) in exact.iter_mut().zip(influences) {
        *scaled = influence.weight * WEIGHT_STEPS as f32;
    }

    let mut steps = exact.map(|scaled| scaled as u32);
    while steps.iter().sum::<u32>() < WEIGHT_STEPS {
        // Searching backwards gives a tie to the heavier influence, which keeps the weights sorted.
        let remainder = |slot: usize| exact[slot] - steps[slot] as f32;
        let largest = (0..influences.len()).rev().max_by(|&a, &b| remainder(a).total_cmp(&remainder(b)));
        steps[largest.unwrap_or(0)] += 1;
    }
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST_BONE: u32 = 7;

    fn random_influences(vertex_count: usize) -> Influences {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut raw = Influences::default();
        for _ in 0..vertex_count {
            let mut vertex = Vec::new();
            for slot in 0..rng.u32(1..=4) {
                vertex.push((FIRST_BONE + slot, rng.f32().powi(4)));
            }
            raw.push(vertex);
        }

        raw.normalized(vertex_count, FIRST_BONE as usize + 4).unwrap().influences
    }

    #[test]
    fn packed_weights_sum_to_exactly_one_and_stay_within_a_step() {
        let influences = random_influences(20_000);
        for (exact, rounded) in influences.by_vertex().zip(quantize_weights(&influences).by_vertex()) {
            let PackedInfluences { bones, weights } = PackedInfluences::new(rounded, FIRST_BONE);

            let [second, third, fourth] = [0, 10, 20].map(|shift| weights >> shift & 1023);
            let steps = [1023 - second - third - fourth, second, third, fourth];
            let count = (weights >> 30) as usize + 1;
            assert_eq!(steps[..count].iter().sum::<u32>(), 1023);
            assert!(steps.is_sorted_by(|a, b| a >= b) && steps[count - 1] > 0, "{steps:?}");

            for (slot, &Influence { bone, weight }) in exact.iter().enumerate() {
                assert!((steps[slot] as f32 - weight * 1023.0).abs() < 0.76, "{exact:?} became {steps:?}");
                assert!(slot >= count || FIRST_BONE + u32::from(bones.to_ne_bytes()[slot]) == bone);
            }
        }
    }
}
