//! Moves models and shaders to and from the GPU at times of the host's choosing.

use super::config::BoneStorage;
use super::pass::{HostShader, Pass};
use super::programs::linked::Hooks;
use super::programs::variant::{Extent, Output, Variant};
use super::renderer::Renderer;
use super::upload::layout::{Purpose, UploadGroup, UploadKind};
use crate::error::Result;
use crate::mesh::Batch;
use crate::model::{ImageData, Material, Model};
use crate::shader::ShaderSource;
use std::sync::{Arc, Weak};

impl Renderer {
    /// Copies a model's meshes and images to the GPU now, instead of at their first draw.
    pub fn upload(&mut self, model: &Model) -> Result<()> {
        let _guard = self.gl.guard(self.config.restore_state);
        let asset = model.asset();
        for (batch, array) in asset.batches.iter().zip(&asset.arrays) {
            self.resources.geometry.get(&self.gl, batch)?;
            let array = array.as_ref().filter(|_| !model.prepared.has_mixed_batch);
            for material in &batch.layers {
                self.resources.textures.bind(
                    &self.gl,
                    &asset.materials[material.index()],
                    array,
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
        let Self { gl, config, resources, uploads, .. } = self;
        let _guard = gl.guard(config.restore_state);
        let purposes: &[Purpose] = match config.bones {
            BoneStorage::Cpu => &[Purpose::Cached],
            _ if config.skin_once => &[Purpose::Direct, Purpose::Cached, Purpose::Skinning],
            _ => &[Purpose::Direct],
        };

        let asset = model.asset();
        let extent = if model.prepared.has_mixed_batch { Extent::Section } else { Extent::Batch };
        for &purpose in purposes {
            let kind = UploadKind { model, effect: None, purpose, frame_count: pass.frame_count() };
            let group = UploadGroup::new(gl, config, &mut resources.geometry, &uploads.streams, kind)?;
            let is_drawn = purpose != Purpose::Skinning;
            let output = if is_drawn {
                Output::of(pass, config)
            } else {
                Output::for_skinning(config, pass.frame_count())
            };
            let hooks = Hooks { pass: is_drawn.then_some(pass), effect: None };

            for batch in &asset.batches {
                let materials = batch.layers.iter().map(|material| &asset.materials[material.index()]);
                for material in materials.filter(|material| pass.draws(material)) {
                    let variant =
                        Variant::new(output, &group, resources.geometry.get(gl, batch)?, material, extent);
                    resources.programs.activate(gl, variant, hooks)?;
                }
            }
        }
        Ok(())
    }

    /// Frees a model's GPU copy now. It is uploaded again if it is drawn again. Without this call, the
    /// copy goes at the first frame after the model's last clone and instance do.
    pub fn release(&mut self, model: &Model) {
        let asset = model.asset();
        let is_its_batch =
            |source: &Weak<Batch>| asset.batches.iter().any(|batch| Arc::as_ptr(batch) == source.as_ptr());
        self.resources.geometry.release(&self.gl, is_its_batch);
        self.skin_cache.pool.release(&self.gl, is_its_batch);

        let is_its_image = |source: &Weak<ImageData>| {
            let maps = asset.materials.iter().flat_map(Material::maps).filter_map(|map| map.texture);
            let mut images = maps.map(|map| &map.image).chain(asset.arrays.iter().flatten());
            images.any(|image| Arc::as_ptr(&image.data) == source.as_ptr())
        };
        self.resources.textures.release(&self.gl, is_its_image);
    }

    /// Gives `pass` the host's fragment shader, in place of the built-in shading or of an earlier one.
    ///
    /// The shader is linked against the static and the rigged vertex program. If that fails, the error
    /// names the file and line, and `pass` stays as it was.
    pub fn set_shader(&mut self, pass: &mut Pass, fragment: &ShaderSource) -> Result<()> {
        let uses_motion = fragment.expand()?.includes("rigl/motion.glsl");
        let shader = Arc::new(HostShader { source: fragment.clone(), uses_motion });
        let candidate = Pass { shader: Some(shader), ..pass.clone() };

        let _guard = self.gl.guard(self.config.restore_state);
        for variant in Variant::typical(&candidate, &self.config) {
            self.resources.programs.activate(
                &self.gl,
                variant,
                Hooks { pass: Some(&candidate), effect: None },
            )?;
        }
        *pass = candidate;
        Ok(())
    }
}
