//! Welding and ordering for the vertex cache.

use crate::mesh::indexed::{gather, normal_sums};
use crate::mesh::lists::Lists;
use crate::mesh::{Mesh, Piece, Selector, Topology, morph};
use foldhash::{HashMap, HashMapExt};
use glam::Vec3;
use optimesh::indexanalyzer::analyze_vertex_cache;
use optimesh::vcacheoptimizer::optimize_vertex_cache;

/// For each key, the position of the first key equal to it.
pub(crate) fn first_equal<K: Eq + std::hash::Hash>(keys: impl ExactSizeIterator<Item = K>) -> Vec<u32> {
    let mut first = HashMap::with_capacity(keys.len());
    keys.zip(0..).map(|(key, index)| *first.entry(key).or_insert(index)).collect()
}

/// A float's bits, with both zeros alike.
pub(crate) fn bits(float: f32) -> u32 {
    (float + 0.0).to_bits()
}

impl Mesh {
    /// For each vertex, the first one that is the same in every respect.
    pub(crate) fn twins(&self) -> Vec<u32> {
        let columns = self.columns();
        let moves = morph::by_vertex(&self.morphs, self.positions.len());
        let (mut keys, mut key) = (Lists::default(), Vec::new());
        for vertex in 0..self.positions.len() {
            for column in columns.iter().filter(|column| !column.floats.is_empty()) {
                key.extend(column.floats[vertex * column.width..][..column.width].iter().copied().map(bits));
            }
            let influences = self.influences.of(vertex);
            key.push(influences.len() as u32);
            key.extend(influences.iter().flat_map(|&(joint, weight)| [joint, bits(weight)]));
            for &(target, entry) in moves.get(vertex) {
                let offsets = self.morphs[target as usize].offsets(entry as usize);
                key.push(target);
                key.extend(offsets.iter().flat_map(Vec3::to_array).map(bits));
            }
            keys.push(key.drain(..));
        }
        first_equal(keys.iter())
    }

    /// Makes normals unit length; those of zero length take the direction of their faces.
    pub(crate) fn repair_normals(&mut self) {
        if self.normals.iter().any(|normal| normal.try_normalize().is_none()) {
            let sums = normal_sums(&self.positions, self.triangles());
            for (normal, sum) in self.normals.iter_mut().zip(sums) {
                *normal = normal.normalize_or(sum.normalize_or(Vec3::Y));
            }
        }
        self.normals.iter_mut().for_each(|normal| *normal = normal.normalize());
        for tangent in &mut self.tangents {
            *tangent = tangent.truncate().normalize_or(Vec3::X).extend(1f32.copysign(tangent.w));
        }
    }

    /// Whether so many triangles meet at single points that the neighbourhood searches of the
    /// optimisers, which are quadratic in that number, would take too long.
    pub(crate) fn has_hubs(&self) -> bool {
        let places = first_equal(self.positions.iter().map(|position| position.to_array().map(bits)));
        let mut valences = vec![0u64; places.len()];
        self.indices.iter().for_each(|&vertex| valences[places[vertex as usize] as usize] += 1);
        let work: u64 = valences.iter().map(|valence| valence * valence).sum();
        work > 4_000_000 + 200 * self.indices.len() as u64
    }
}

impl Piece {
    /// Orders triangles for the post-transform cache, and vertices by first use. Drops unused ones.
    pub(crate) fn order_for_cache(&mut self) {
        self.misses_as_given = cache_misses(&self.mesh);
        let mut indices = std::mem::take(&mut self.mesh.indices);
        if self.mesh.topology == Topology::Triangles && self.is_regular {
            let ordered = cache_order(&indices, self.mesh.positions.len());
            self.faces = gather(&self.faces, &trace(indices.as_chunks().0, ordered.as_chunks().0));
            indices = ordered;
        }
        let used;
        (self.mesh, used) = Selector::new(&self.mesh).select(indices, self.mesh.topology);
        self.sources = gather(&self.sources, &used);
    }
}

/// In a 16-entry FIFO cache.
pub(crate) fn cache_misses(mesh: &Mesh) -> usize {
    analyze_vertex_cache(mesh.triangles().as_flattened(), mesh.positions.len(), 16, 0, 0).vertices_transformed
        as usize
}

pub(crate) fn cache_order(indices: &[u32], vertex_count: usize) -> Vec<u32> {
    let mut ordered = vec![0; indices.len()];
    optimize_vertex_cache(&mut ordered, indices, vertex_count);
    ordered
}

/// Where each triangle of `after`, a permutation of `before`, came from.
fn trace(before: &[[u32; 3]], after: &[[u32; 3]]) -> Vec<u32> {
    let vertex_count = before.iter().map(|triangle| triangle[0] as usize + 1).max().unwrap_or(0);
    let mut starting_at =
        Lists::group(vertex_count, before.iter().zip(0..).map(|(t, index)| (t[0], Some(index))));
    let claim = |triangle: &[u32; 3]| {
        let range = starting_at.range(triangle[0] as usize);
        let same = |index: &mut u32| before[*index as usize] == *triangle;
        starting_at.items[range].iter_mut().find_map(|candidate| candidate.take_if(same))
    };
    after.iter().filter_map(claim).collect()
}
