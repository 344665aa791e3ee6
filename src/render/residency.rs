//! Moves models to and from the GPU at times of the host's choosing.

use super::variant::{Output, Variant};
use super::{BoneStorage, Pass, Renderer};
use crate::model::ImageData;
use crate::{Model, Result};
use std::sync::{Arc, Weak};

impl Renderer {
    /// Copies a model's meshes and images to the GPU now, instead of at their first draw.
    pub fn upload(&mut self, model: &Model) -> Result<()> {
        let _guard = self.gl.guard(self.core.config.restore_state);
        let asset = model.asset();
        for (batch, array) in asset.batches.iter().zip(&asset.arrays) {
            self.core.geometry.get(&self.gl, batch)?;
            for material in batch.layers.iter().map(|material| &asset.materials[material.index()]) {
                self.core.textures.bind(
                    &self.gl,
                    material,
                    array.as_ref().filter(|_| !model.0.has_mixed_batch),
                    [true; 5],
                )?;
            }
        }
        Ok(())
    }

    /// Uploads a model and compiles the programs that `pass` needs for it now, instead of at its first draw.
    pub fn warm_up(&mut self, model: &Model, pass: &Pass) -> Result<()> {
        self.upload(model)?;
        let Self { gl, core } = self;
        let _guard = gl.guard(core.config.restore_state);
        let (output, cached) = (Output::of(pass, &core.config), core.config.bones == BoneStorage::Cpu);
        let layout = core.layout(gl, model, cached, pass.ages())?;
        for batch in &model.asset().batches {
            let materials =
                batch.sections.iter().map(|section| &model.asset().materials[section.material.index()]);
            for material in materials.filter(|material| pass.draws(material)) {
                let variant = Variant::new(output, &layout, core.geometry.get(gl, batch)?, material, cached);
                core.programs.activate(
                    gl,
                    if model.0.has_mixed_batch { variant.without_layers() } else { variant },
                    Some(pass),
                )?;
            }
        }
        Ok(())
    }

    /// Frees a model's GPU copy now. It is uploaded again if it is drawn again. Without this call, the
    /// copy goes at the first frame after the model's last clone and instance do.
    pub fn release(&mut self, model: &Model) {
        let asset = model.asset();
        self.core.geometry.release(&self.gl, |source| {
            asset.batches.iter().any(|batch| Arc::as_ptr(batch) == source.as_ptr())
        });
        let maps = || asset.materials.iter().flat_map(|material| material.maps()).filter_map(|(map, _)| map);
        let is_map = |source: &Weak<ImageData>| {
            maps()
                .map(|map| &map.image)
                .chain(asset.arrays.iter().flatten())
                .any(|image| Arc::as_ptr(&image.0) == source.as_ptr())
        };
        self.core.textures.release(&self.gl, is_map);
    }
}
