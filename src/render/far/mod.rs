//! The shortcuts that far instances take: clips baked into tables, and rigs with fewer joints.

pub(super) mod shortcuts;
pub(super) mod tables;
