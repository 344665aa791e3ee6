//! The upload stage: puts records and palettes into this frame's slot of the ring.

pub(super) mod layout;
pub(super) mod records;
mod stage;
pub(super) mod uploads;
