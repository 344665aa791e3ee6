//! Models made from other models.

pub(crate) mod clips_and_materials;
mod target_map;
pub(crate) mod vertices;
