//! Models made from other models.

pub(crate) mod clips_and_materials;
pub(super) mod rig_match;
pub(super) mod target_map;
pub(crate) mod vertices;
