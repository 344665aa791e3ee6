//! The meshes of a model that an instance leaves out.

use crate::handle::{MaterialId, PartId};
use crate::mesh::Section;

/// Both lists are sorted.
#[derive(Clone, Default)]
pub(crate) struct HiddenMeshes {
    pub parts: Vec<PartId>,
    pub materials: Vec<MaterialId>,
}

impl HiddenMeshes {
    pub const NONE: &Self = &Self { parts: Vec::new(), materials: Vec::new() };

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty() && self.materials.is_empty()
    }

    #[inline]
    pub fn contains(&self, section: &Section) -> bool {
        self.parts.binary_search(&section.part).is_ok()
            || self.materials.binary_search(&section.material).is_ok()
    }
}
