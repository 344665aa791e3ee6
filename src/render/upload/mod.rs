//! The upload stage: puts records and palettes into this frame's slot of the ring.

pub(crate) mod chunk;
pub(crate) mod layout;
pub(crate) mod stage;
