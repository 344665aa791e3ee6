//! Moves models to and from the GPU at times of the host's choosing.

use crate::error::Result;
use crate::mesh::Batch;
use crate::model::{ImageData, Model};
use crate::render::config::{BoneStorage, SkinMethod};
use crate::render::pass::Pass;
use crate::render::programs::linked::Hooks;
use crate::render::programs::variant::{Output, Variant};
use crate::render::renderer::Renderer;
use crate::render::upload::layout::Purpose;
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

    /// Uploads a model and compiles the programs that `pass` needs for it now, instead of at its first
    /// draw. An effect's programs are still compiled when it is first drawn.
    pub fn warm_up(&mut self, model: &Model, pass: &Pass) -> Result<()> {
        self.upload(model)?;
        let Self { gl, core } = self;
        let _guard = gl.guard(core.config.restore_state);
        let shading = Output::of(pass, &core.config);
        let steps = match (core.config.bones, core.config.skin_once) {
            (BoneStorage::Cpu, _) => vec![(shading, Purpose::Cached)],
            (_, true) => vec![
                (shading, Purpose::Direct),
                (shading, Purpose::Cached),
                (Output::Capture(pass.ages()), Purpose::Skinning),
            ],
            _ => vec![(shading, Purpose::Direct)],
        };
        for (output, purpose) in steps {
            let layout = core.layout(gl, (model, false), purpose, pass.ages())?;
            let computes =
                purpose == Purpose::Skinning && core.config.skin_method == Some(SkinMethod::Compute);
            let hooks = Hooks { pass: Some(pass).filter(|_| output == shading), effect: None };
            for batch in &model.asset().batches {
                let materials =
                    batch.layers.iter().map(|material| &model.asset().materials[material.index()]);
                for material in materials.filter(|material| pass.draws(material)) {
                    let variant = Variant::new(
                        output,
                        &layout,
                        core.geometry.get(gl, batch)?,
                        material,
                        (purpose, None),
                    );
                    let variant = if model.0.has_mixed_batch { variant.without_layers() } else { variant };
                    core.programs.activate(
                        gl,
                        if computes { variant.for_compute(core.config.normals) } else { variant },
                        hooks,
                    )?;
                }
            }
        }
        Ok(())
    }

    /// Frees a model's GPU copy now. It is uploaded again if it is drawn again. Without this call, the
    /// copy goes at the first frame after the model's last clone and instance do.
    pub fn release(&mut self, model: &Model) {
        let asset = model.asset();
        let is_batch =
            |source: &Weak<Batch>| asset.batches.iter().any(|batch| Arc::as_ptr(batch) == source.as_ptr());
        self.core.geometry.release(&self.gl, is_batch);
        self.core.pool.release(&self.gl, is_batch);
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
