//! The state that all parts of the glTF reader share.

use super::data::buffers::Buffers;
use super::document::Document;
use crate::error::Result;
use crate::handle::{JointId, MaterialId, MorphId};
use crate::import::context::Import;
use crate::model::{Image, SkinId};
use foldhash::HashMap;

/// A document, and what has become of its objects so far, by their indices in the file.
pub(super) struct Reader<'a, 'source> {
    pub document: &'a Document,
    pub buffers: Buffers<'a>,
    pub import: &'a mut Import<'source>,
    /// Empty until [`Self::add_nodes`] has run.
    pub nodes: Vec<ImportedNode>,
    pub skins: HashMap<usize, SkinId>,
    /// The key `None` is glTF's default material.
    pub materials: HashMap<Option<usize>, ImportedMaterial>,
    /// The value `None` is an image that could not be decoded.
    pub images: HashMap<usize, Option<Image>>,
}

/// The joints and blend shapes that a glTF node became.
#[derive(Clone)]
pub(super) struct ImportedNode {
    /// The joint that carries the node's mesh and children.
    pub joint: JointId,
    /// The joint that clips animate. It differs from `joint` only where the node's matrix shears.
    pub animated_joint: JointId,
    pub morphs: Vec<MorphId>,
}

#[derive(Clone, Copy)]
pub(super) struct ImportedMaterial {
    pub id: MaterialId,
    pub uv_sets: UvSets,
}

/// For each of a mesh's two UV slots, the `n` of the `TEXCOORD_n` that a material's maps need there, if any.
pub(super) type UvSets = [Option<usize>; 2];

impl<'a, 'source> Reader<'a, 'source> {
    pub fn new(
        document: &'a Document,
        binary_chunk: Option<&'a [u8]>,
        import: &'a mut Import<'source>,
    ) -> Self {
        Self {
            document,
            buffers: Buffers::new(document, binary_chunk),
            import,
            nodes: Vec::new(),
            skins: HashMap::default(),
            materials: HashMap::default(),
            images: HashMap::default(),
        }
    }

    /// A copy of a buffer view's bytes, for decoders that need the reader while they run.
    pub fn copy_view(&mut self, index: usize) -> Result<Vec<u8>> {
        let bytes = self.buffers.view(index, self.import)?;
        self.import.budget.bytes.spend(bytes.len())?;
        Ok(bytes.to_vec())
    }
}
