//! Merges the pieces that one draw call can show into batches.

use super::binding::{Binding, BoundPiece, SkinId};
use super::options::BuildOptions;
use super::texture_arrays::array_representatives;
use crate::handle::{JointId, MaterialId};
use crate::mesh::{AttributeSet, Batch, Piece, Topology};
use crate::model::material::Material;
use foldhash::HashMap;
use std::sync::Arc;

/// How many bones a one-byte index can tell apart.
const BONES_PER_BLOCK: u32 = 256;

/// Pieces with equal keys share a batch.
#[derive(PartialEq, Eq, Hash)]
struct BatchKey {
    /// The piece's material, or the representative of its texture array.
    material: MaterialId,
    skinning: Skinning,
    layout: AttributeSet,
    topology: Topology,
}

/// Which bones the vertices of a batch may follow.
#[derive(PartialEq, Eq, Hash)]
enum Skinning {
    None,
    Skin(SkinId),
    /// One bone a piece, all from one block of [`BONES_PER_BLOCK`], so that a byte names each.
    Rigid {
        bone_block: u32,
    },
}

/// The batches, in the order of their first pieces. `rigid_bones` has the bone of every [`Binding::Joint`].
pub(super) fn merge_into_batches(
    pieces: Vec<BoundPiece>,
    rigid_bones: &HashMap<JointId, u32>,
    materials: &[Material],
    options: &BuildOptions,
) -> Vec<Arc<Batch>> {
    let representatives = options.texture_arrays.then(|| array_representatives(materials));

    let mut groups: Vec<Vec<Piece>> = Vec::new();
    let mut group_indices = HashMap::default();
    for BoundPiece { binding, piece } in pieces {
        let material = match &representatives {
            Some(representatives) => representatives[piece.material.index()],
            None => piece.material,
        };
        let skinning = match binding {
            Binding::Static => Skinning::None,
            Binding::Skin(skin) => Skinning::Skin(skin),
            Binding::Joint(joint) => Skinning::Rigid { bone_block: rigid_bones[&joint] / BONES_PER_BLOCK },
        };
        let key = BatchKey { material, skinning, layout: piece.mesh.layout(), topology: piece.mesh.topology };

        let group = *group_indices.entry(key).or_insert(groups.len());
        if group == groups.len() {
            groups.push(Vec::new());
        }
        groups[group].push(piece);
    }

    let merge = |group| Arc::new(Batch::new(group, options.vertex_format, options.strips));
    groups.into_iter().map(merge).collect()
}
