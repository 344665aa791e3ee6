//! Moves models and shaders to and from the GPU at times of the host's choosing.

use super::config::{BoneStorage, Config};
use super::pass::Pass;
use super::programs::programs::Hooks;
use super::programs::variant::{Extent, Goal, Look, Output, Variant};
use super::renderer::Renderer;
use super::resources::resources::Resources;
use super::upload::layout::{Purpose, UploadGroup, UploadKind};
use crate::error::{Result, ensure};
use crate::gl::Gl;
use crate::light::Lighting;
use crate::model::{Cut, HostShader, Material, Model, Rung};
use crate::shader::ShaderSource;

impl Renderer {
    /// Copies a model's meshes and images to the GPU now, instead of at their first draw.
    pub fn upload(&mut self, model: &Model) -> Result<()> {
        self.recover_context()?;
        let _guard = self.gl.guard(self.config.restore_state);
        let asset = model.asset();
        for (batch, array) in asset.batches.iter().zip(&asset.arrays) {
            self.resources.geometry.get(&self.gl, batch)?;
            let array = array.as_ref().filter(|_| !model.prepared.has_mixed_batch);
            for material in &batch.materials {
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

    /// Uploads a model, [makes its levels](Model::make_levels) and compiles the programs that `pass` needs for it now, instead
    /// of at its first draw. The programs of an effect are still compiled when it is first drawn.
    pub fn warm_up(&mut self, model: &Model, pass: &Pass) -> Result<()> {
        self.warm_up_with(model, pass, &Lighting::default())
    }

    /// [`warm_up`](Self::warm_up) for a scene whose shadows, environment, spot lights or tone mapping
    /// need other programs than the default light does.
    pub fn warm_up_with(&mut self, model: &Model, pass: &Pass, lighting: &Lighting) -> Result<()> {
        // The levels read the pixels that an upload lets go of.
        model.make_levels();
        self.upload(model)?;
        let mut look = Look::new(pass, &self.config, lighting, lighting.shadows.is_some());
        let Self { gl, config, resources, uploads, .. } = self;
        let _guard = gl.guard(config.restore_state);
        let mut purposes = vec![Purpose::Direct];
        if config.bones == Some(BoneStorage::Cpu) || config.skin_once {
            purposes.push(Purpose::Cached);
        }
        if config.bones != Some(BoneStorage::Cpu) && config.skin_once {
            purposes.push(Purpose::Skinning);
        }
        if model.asset().body_bone_count.is_some() {
            purposes.push(Purpose::Dressed);
        }
        for cut in [Cut::Whole, Cut::BySection] {
            let rungs = model.prepared.details.made_rungs(cut);
            purposes.extend(
                Rung::far().filter(|rung| rungs & rung.bit() != 0).map(|rung| Purpose::Proxy(rung, cut)),
            );
        }

        for purpose in purposes {
            for has_colors in [false, purpose != Purpose::Skinning] {
                let kind = UploadKind {
                    model,
                    effect: None,
                    outfit: None,
                    purpose,
                    has_colors,
                    frame_count: pass.frame_count(),
                };
                let group = UploadGroup::new(gl, config, &mut resources.geometry, &uploads.streams, kind)?;
                for may_fade in [false, has_colors] {
                    look.may_fade = may_fade;
                    compile_programs(gl, config, resources, &group, &look)?;
                }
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
        for batch in asset.batches.iter().chain(model.prepared.details.made_batches()) {
            self.resources.geometry.release_batch(&self.gl, batch);
            self.skin_cache.pool.release_batch(&self.gl, batch);
        }

        let maps = asset.materials.iter().flat_map(Material::textures);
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
        let mut candidate = pass.clone();
        candidate.shader = Some(HostShader::new(fragment)?);
        self.try_shaders(&candidate)?;
        *pass = candidate;
        Ok(())
    }

    /// Gives `pass` a vertex hook: GLSL that defines `void rigl_vertex(inout RiglHookVertex vertex)`, and runs after
    /// deformation. `margin` is how far it may move a vertex in the world, which culling allows for.
    ///
    /// If it does not compile, `pass` stays as it was. Set it before a fragment shader that reads its outputs.
    pub fn set_vertex_hook(&mut self, pass: &mut Pass, hook: &ShaderSource, margin: f32) -> Result<()> {
        ensure!(
            (0.0..f32::MAX).contains(&margin),
            "the margin of a vertex hook is {margin}, and must be a distance"
        );
        self.recover_context()?;
        let mut candidate = pass.clone();
        candidate.vertex_hook = Some(HostShader::new(hook)?);
        candidate.margin = margin;
        self.try_shaders(&candidate)?;
        *pass = candidate;
        Ok(())
    }

    fn try_shaders(&mut self, pass: &Pass) -> Result<()> {
        let _guard = self.gl.guard(self.config.restore_state);
        let look = Look::new(pass, &self.config, &Lighting::default(), false);
        let material = Material::default();
        for variant in Variant::typical(&look, &self.config) {
            self.resources.programs.activate(&self.gl, variant, Hooks::for_pixels(pass, &material, None))?;
        }
        Ok(())
    }
}

/// Compiles the programs that draw a group in `pass`, or that skin it for that pass.
fn compile_programs(
    gl: &Gl,
    config: &Config,
    resources: &mut Resources,
    group: &UploadGroup,
    look: &Look,
) -> Result<()> {
    let pass = look.pass;
    let asset = group.model.asset();
    let extent =
        if pass.uses_identity() || group.model.prepared.is_drawn_by_section(group.layout.colors.is_some()) {
            Extent::Section
        } else {
            Extent::Batch
        };
    let is_drawn = group.purpose != Purpose::Skinning;
    let goal = if is_drawn {
        Goal::Pixels(look)
    } else {
        Goal::Vertices(Output::for_skinning(config, pass.frame_count()))
    };

    let is_proxy = matches!(group.purpose, Purpose::Proxy(..));
    let coarsest = if matches!(group.purpose, Purpose::Direct | Purpose::Dressed) {
        group.model.level_at(Rung::LAST)
    } else {
        0
    };
    for (index, level) in (0..if is_proxy { 1 } else { asset.batches.len() })
        .flat_map(|index| (0..=coarsest).map(move |level| (index, level)))
    {
        let batch = group.batch(index, level);
        let materials = (0..batch.sections.len()).map(|section| group.material(index, section));
        for material in materials.filter(|material| pass.draws(material) && !batch.indices().is_empty()) {
            let hooks = if is_drawn { Hooks::for_pixels(pass, material, None) } else { Hooks::default() };
            let variant = Variant::new(goal, group, resources.geometry.get(gl, batch)?, material, extent);
            resources.programs.activate(gl, variant, hooks)?;
            if config.bones == Some(BoneStorage::TextureBuffer) {
                resources.programs.activate(gl, variant.with_cache_texture(), hooks)?;
            }
        }
    }
    Ok(())
}
