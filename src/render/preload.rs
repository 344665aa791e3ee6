//! Moves models and shaders to and from the GPU at times of the host's choosing.

use super::config::{BoneStorage, Config};
use super::pass::{HostShader, Pass};
use super::programs::linked::Hooks;
use super::programs::variant::{Extent, Output, Variant};
use super::renderer::Renderer;
use super::resources::store::Resources;
use super::upload::layout::{Purpose, UploadGroup, UploadKind};
use crate::error::Result;
use crate::gl::Gl;
use crate::model::{Material, Model};
use crate::shader::ShaderSource;
use crate::visibility::Shortcut;
use std::sync::Arc;

impl Renderer {
    /// Copies a model's meshes and images to the GPU now, instead of at their first draw.
    pub fn upload(&mut self, model: &Model) -> Result<()> {
        self.recover_context()?;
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

    /// Uploads a model, bakes its clips for far instances and compiles the programs that `pass` needs for it
    /// now, instead of at its first draw. The programs of an effect, and of far instances with a flash or
    /// colours of their own, are still compiled when they are first drawn.
    pub fn warm_up(&mut self, model: &Model, pass: &Pass) -> Result<()> {
        self.upload(model)?;
        let Self { gl, config, resources, uploads, .. } = self;
        let _guard = gl.guard(config.restore_state);
        let mut uses = vec![(Purpose::Direct, Shortcut::None)];
        if config.bones == BoneStorage::Cpu {
            uses = vec![(Purpose::Cached, Shortcut::None)];
        } else if config.skin_once {
            uses.extend([(Purpose::Cached, Shortcut::None), (Purpose::Skinning, Shortcut::None)]);
        } else if model.can_deform() {
            resources.tables.bake_all(model);
            resources.tables.texture(gl, model)?;
            uses.extend(possible_shortcuts(model).map(|shortcut| (Purpose::Direct, shortcut)));
        }

        for (purpose, shortcut) in uses {
            let may_have_colors = shortcut == Shortcut::None && purpose != Purpose::Skinning;
            for has_colors in [false, true].into_iter().filter(|&has_colors| may_have_colors || !has_colors) {
                let kind = UploadKind {
                    model,
                    effect: None,
                    purpose,
                    shortcut,
                    has_colors,
                    frame_count: pass.frame_count(),
                };
                let group = UploadGroup::new(gl, config, &mut resources.geometry, &uploads.streams, kind)?;
                compile_programs(gl, config, resources, &group, pass)?;
            }
        }
        Ok(())
    }

    /// Frees a model's GPU copy now. It is uploaded again if it is drawn again. Without this call, the
    /// copy goes at the first frame after the model's last clone and instance do.
    pub fn release(&mut self, model: &Model) {
        if self.gl.platform.has_lost_objects() {
            return;
        }
        let asset = model.asset();
        for batch in &asset.batches {
            self.resources.geometry.release_batch(&self.gl, batch);
            self.skin_cache.pool.release_batch(&self.gl, batch);
        }
        self.resources.tables.release_model(&self.gl, model);

        let maps = asset.materials.iter().flat_map(Material::maps).filter_map(|map| map.texture);
        for image in maps.map(|map| &map.image).chain(asset.arrays.iter().flatten()) {
            self.resources.textures.release_image(&self.gl, image);
        }
    }

    /// Gives `pass` the host's fragment shader, in place of the built-in shading or of an earlier one.
    ///
    /// The shader is linked against the static and the rigged vertex program. If that fails, the error
    /// names the file and line, and `pass` stays as it was.
    pub fn set_shader(&mut self, pass: &mut Pass, fragment: &ShaderSource) -> Result<()> {
        self.recover_context()?;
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

/// One shortcut for each kind of program that far instances of a model may need.
fn possible_shortcuts(model: &Model) -> impl Iterator<Item = Shortcut> {
    let tables = [Shortcut::Table, Shortcut::BlendedTables].into_iter().filter(|_| !model.clips().is_empty());
    tables.chain((!model.reductions().is_empty()).then_some(Shortcut::Reduced(0)))
}

/// Compiles the programs that draw a group in `pass`, or that skin it for that pass.
fn compile_programs(
    gl: &Gl,
    config: &Config,
    resources: &mut Resources,
    group: &UploadGroup,
    pass: &Pass,
) -> Result<()> {
    let asset = group.model.asset();
    let extent = if group.model.prepared.is_drawn_by_section(group.layout.colors.is_some()) {
        Extent::Section
    } else {
        Extent::Batch
    };
    let is_drawn = group.purpose != Purpose::Skinning;
    let output =
        if is_drawn { Output::of(pass, config) } else { Output::for_skinning(config, pass.frame_count()) };
    let hooks = Hooks { pass: is_drawn.then_some(pass), effect: None };

    for batch in &asset.batches {
        let materials = batch.layers.iter().map(|material| &asset.materials[material.index()]);
        for material in materials.filter(|material| pass.draws(material)) {
            let variant = Variant::new(output, group, resources.geometry.get(gl, batch)?, material, extent);
            resources.programs.activate(gl, variant, hooks)?;
            if config.bones == BoneStorage::TextureBuffer {
                resources.programs.activate(gl, variant.with_cache_texture(), hooks)?;
            }
        }
    }
    Ok(())
}
