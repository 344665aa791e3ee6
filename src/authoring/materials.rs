//! Copies of a model with other materials. They share whatever is unchanged, on the CPU and on the GPU.

use crate::anim::MaterialProperty;
use crate::error::{Error, ErrorKind, Result};
use crate::handle::{Key, MaterialId};
use crate::model::{Asset, Material, Model};
use std::sync::Arc;

impl Model {
    /// This model with one material replaced. Instances switch to it with
    /// [`Instance::set_model`](crate::Instance::set_model).
    pub fn with_material(&self, key: impl Key<MaterialId>, material: Material) -> Result<Self> {
        material.validate()?;
        let id = self.materials().find(key)?;

        let mut asset = self.asset().clone();
        replace_material(&mut asset, id, material);
        Ok(self.with_new_materials(asset))
    }

    /// This model with the materials of one of its [variants](Self::material_variants), in place of any other's.
    pub fn with_material_variant(&self, name: &str) -> Result<Self> {
        let variants = &self.asset().variants;
        let Some(variant) = self.material_variants().position(|known| known == name) else {
            let cause = format!("there is no material variant {name:?}; the model has {:?}", variants.names);
            return Err(Error::new(ErrorKind::NotFound, cause));
        };

        let mut asset = self.asset().clone();
        for varied in &variants.materials {
            let material = varied.by_variant.get(&variant).unwrap_or(&varied.plain);
            replace_material(&mut asset, varied.id, material.clone());
        }
        Ok(self.with_new_materials(asset))
    }

    /// The colours of animated materials are part of the rest pose, and so of the rig.
    fn with_new_materials(&self, asset: Asset) -> Self {
        if asset.skeleton.rest == *self.rest_pose() { self.with_same_rig(asset) } else { self.derived(asset) }
    }
}

fn replace_material(asset: &mut Asset, id: MaterialId, material: Material) {
    let begins_to_blend = material.is_blended() && !asset.materials[id.index()].is_blended();
    // Clips and expressions go on driving it, from its new colours.
    let tracks = asset.materials[id.index()].tracks;
    for property in MaterialProperty::COLORS {
        let Some(first) = tracks.first(property) else { continue };
        let rest = asset.skeleton.rest.channels[first.index()..].iter_mut().take(property.width());
        for (at_rest, number) in rest.zip(material.numbers(property)) {
            *at_rest = number;
        }
    }
    asset.materials[id.index()] = Material { tracks, ..material };

    asset.drop_texture_arrays_of(id);
    if begins_to_blend {
        for batch in asset.batches.iter_mut().filter(|batch| batch.is_reordered(id)) {
            Arc::make_mut(batch).restore_order(id);
        }
    }
}
