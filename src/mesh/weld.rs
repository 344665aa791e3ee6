//! Finds the vertices that are equal, in position alone or in every respect.

use super::lists::Lists;
use super::mesh::Mesh;
use super::morph_target::{MorphEntry, entries_by_vertex};
use foldhash::{HashMap, HashMapExt};
use glam::Vec3;
use std::hash::Hash;

/// The sum of squared valences that any mesh is allowed, and what each of its indices adds to that.
const BASE_VALENCE_BUDGET: u64 = 4_000_000;
const VALENCE_BUDGET_PER_INDEX: u64 = 200;

/// For each key, the index of the first key equal to it.
pub(crate) fn first_equal<K: Eq + Hash>(keys: impl ExactSizeIterator<Item = K>) -> Vec<u32> {
    let mut seen = HashMap::with_capacity(keys.len());
    let mut firsts = Vec::with_capacity(keys.len());
    for (key, index) in keys.zip(0..) {
        let first = *seen.entry(key).or_insert(index);
        firsts.push(first);
    }
    firsts
}

/// A float as a hash key: its bits, with both zeros alike.
pub(crate) fn float_key(float: f32) -> u32 {
    (float + 0.0).to_bits()
}

/// A vector as a hash key.
pub(crate) fn vector_key(vector: Vec3) -> [u32; 3] {
    vector.to_array().map(float_key)
}

/// For each vertex, the first one with the same position.
pub(crate) fn first_at_position(positions: &[Vec3]) -> Vec<u32> {
    first_equal(positions.iter().copied().map(vector_key))
}

/// For each vertex, its point of the surface: the first vertex with the same position and normal.
pub(crate) fn surface_points(mesh: &Mesh) -> Vec<u32> {
    let key = |vertex: usize| {
        let normal = mesh.normals.get(vertex).copied().unwrap_or(Vec3::ZERO);
        [vector_key(mesh.positions[vertex]), vector_key(normal)]
    };
    first_equal((0..mesh.positions.len()).map(key))
}

impl Mesh {
    /// For each vertex, the first one that is the same in every respect.
    pub(crate) fn weld_map(&self) -> Vec<u32> {
        let attributes = self.float_attributes();
        let morph_entries = entries_by_vertex(&self.morphs, self.positions.len());

        let mut keys = Lists::default();
        let mut key = Vec::new();
        for vertex in 0..self.positions.len() {
            for attribute in &attributes {
                key.extend(attribute.of(vertex).iter().copied().map(float_key));
            }

            let influences = self.influences.of(vertex);
            key.push(influences.len() as u32);
            for influence in influences {
                key.extend([influence.bone, float_key(influence.weight)]);
            }

            for &MorphEntry { target, entry } in morph_entries.get(vertex) {
                let offset = self.morphs[target as usize].offset(entry as usize);
                key.push(target);
                key.extend([offset.position, offset.normal, offset.tangent].into_iter().flat_map(vector_key));
                if self.morphs[target as usize].moves_colors_or_uvs() {
                    key.extend(
                        [offset.color, offset.uvs].into_iter().flat_map(<[f32; 4]>::from).map(float_key),
                    );
                }
            }

            keys.push(key.drain(..));
        }
        first_equal(keys.iter())
    }
}

/// The pairs of corners that lie at one position, which the neighbourhood searches of the optimisers visit. `None` if there
/// are so many that those would take too long.
pub(crate) fn corner_pairs(positions: &[Vec3], indices: &[u32]) -> Option<u64> {
    let welded = first_at_position(positions);
    let mut valences = vec![0u64; welded.len()];
    for &vertex in indices {
        valences[welded[vertex as usize] as usize] += 1;
    }

    let pairs: u64 = valences.iter().map(|valence| valence * valence).sum();
    (pairs <= BASE_VALENCE_BUDGET + VALENCE_BUDGET_PER_INDEX * indices.len() as u64).then_some(pairs)
}
