//! Upper bounds on the memory that a mesh takes on its way into a model. Lists that grow by doubling count twice.

use super::indexed::Mesh;
use super::influence::Influence;
use super::morph::{MorphTarget, entries_by_vertex};
use glam::Vec3;

/// A piece's own fields and allocations, and its section in a batch.
const BYTES_PER_PIECE: usize = 2560;

/// The box of the offsets that one blend shape gives the vertices of one bone.
const BYTES_PER_MORPH_BOX: usize = 96;

impl Mesh {
    /// What a copy of the mesh takes as a piece, and then in its batch.
    pub(crate) fn piece_bytes(&self) -> usize {
        // Each vertex and primitive remembers its source, and a rigid vertex gets an influence.
        let beside_data = 16 * self.positions.len() + 4 * self.indices.len() / self.topology.corners();
        total([
            (1, BYTES_PER_PIECE),
            (2, self.data_bytes()),
            (2, beside_data),
            (BYTES_PER_MORPH_BOX, self.morph_box_count()),
        ])
    }

    /// What its part keeps of the vertices as they were given.
    pub(crate) fn source_bytes(&self) -> usize {
        2 * self.positions.len() * (size_of::<Vec3>() + size_of::<u32>())
    }

    /// The working memory of welding the vertices, and of selecting a piece from them.
    pub(crate) fn welding_bytes(&self) -> usize {
        total([(3, self.data_bytes()), (96, self.positions.len())])
    }

    /// The working memory of ordering the primitives for the vertex cache.
    pub(crate) fn ordering_bytes(&self) -> usize {
        total([(2, self.data_bytes()), (64, self.positions.len()), (24, self.indices.len())])
    }

    /// The working memory of generating tangents, during which every corner is a vertex.
    pub(crate) fn tangent_bytes(&self) -> usize {
        let morph_counts = entries_by_vertex(&self.morphs, self.positions.len());
        let corner_bytes = |&vertex: &u32| {
            let vertex = vertex as usize;
            384 + 32 * self.influences.of(vertex).len() + 160 * morph_counts.get(vertex).len()
        };
        self.indices.iter().map(corner_bytes).fold(0, usize::saturating_add)
    }

    fn data_bytes(&self) -> usize {
        let attributes: usize = self.float_attributes().iter().map(|attribute| attribute.bytes()).sum();
        let influences = size_of::<Influence>() * self.influences.lists.items.len();
        let list_ends = size_of::<u32>() * self.influences.lists.len();
        let morphs: usize = self.morphs.iter().map(target_bytes).sum();
        attributes + influences + list_ends + morphs + size_of_val(self.indices.as_slice())
    }

    /// Each blend shape has a box for each bone of each vertex that it moves, and no two for one bone.
    fn morph_box_count(&self) -> usize {
        let bone_count = self.influences.bone_range().len().max(1);
        let most_influences = self.influences.max_per_vertex().max(1);
        self.morphs.iter().map(|target| bone_count.min(target.vertices.len() * most_influences)).sum()
    }
}

fn target_bytes(target: &MorphTarget) -> usize {
    let offset_bytes: usize = target.float_lists().iter().map(|(floats, _)| size_of_val(*floats)).sum();
    2 * size_of::<MorphTarget>() + offset_bytes + size_of_val(target.vertices.as_slice())
}

/// The sum of the pairs' products. It saturates, since on 32 bits a mesh that fits may need more than can be counted.
fn total<const N: usize>(terms: [(usize, usize); N]) -> usize {
    terms.into_iter().map(|(factor, amount)| factor.saturating_mul(amount)).fold(0, usize::saturating_add)
}
