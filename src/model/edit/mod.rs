//! Models made from other models.

pub(crate) mod clips_and_materials;
pub(crate) mod vertices;
