//! The shortcuts that far instances take: clips baked into tables, and rigs with fewer joints.

pub(crate) mod records;
pub(crate) mod shortcuts;
pub(crate) mod tables;
