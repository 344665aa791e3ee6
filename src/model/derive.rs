//! Models made from other models. They share whatever is unchanged, on the CPU and on the GPU.

use super::Model;
use crate::{Key, Material, MaterialId, Result};

impl Model {
    /// This model with one material replaced. Instances switch to it with
    /// [`Instance::set_model`](crate::Instance::set_model).
    pub fn with_material(&self, which: impl Key<MaterialId>, material: Material) -> Result<Self> {
        material.validate()?;
        let mut asset = self.asset().clone();
        asset.materials[self.materials().find(which)?.index()] = material;
        Ok(Self::new(asset))
    }
}
