//! The upload stage: puts records and palettes into this frame's slot of the ring.

pub(crate) mod enqueue;
pub(crate) mod layout;
pub(crate) mod queue;
pub(crate) mod records;
pub(crate) mod streams;
pub(crate) mod uploads;
