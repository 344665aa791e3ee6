//! Named sets of materials that a model can switch to, as in `KHR_materials_variants`.

use super::properties::Material;
use crate::handle::MaterialId;
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone, Default)]
pub(crate) struct Variants {
    pub names: Vec<String>,
    pub materials: Vec<Arc<VariedMaterial>>,
}

/// One of a model's materials that some variants replace.
pub(crate) struct VariedMaterial {
    pub id: MaterialId,
    /// What it is under all other variants.
    pub plain: Material,
    pub by_variant: BTreeMap<usize, Material>,
}
