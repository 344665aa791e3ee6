//! What instances must have in common to share their calls.

use crate::render::upload::uploads::Chunk;

/// Instances with equal keys share their calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct DrawKey {
    /// Among the frame's upload groups.
    pub group: u32,
    pub page: u32,
    pub is_mirrored: bool,
    pub level: u8,
    /// For instances whose sections cannot be drawn as one.
    pub section: Option<SectionIndex>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SectionIndex {
    pub batch: u32,
    pub section: u32,
}

impl DrawKey {
    /// The key of a chunk's instances, whole and at full detail.
    #[inline]
    pub fn of(chunk: &Chunk) -> Self {
        Self {
            group: chunk.drawn_group,
            page: chunk.records.page as u32,
            is_mirrored: false,
            level: 0,
            section: None,
        }
    }
}
