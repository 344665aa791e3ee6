//! Moves models and shaders to and from the GPU at times of the host's choosing.

use super::pass::Pass;
use super::programs::programs::Hooks;
use super::programs::variant::{Look, Variant};
use super::renderer::Renderer;
use super::warm_up::{Deadline, upload_within};
use crate::error::{Result, ensure};
use crate::light::Lighting;
use crate::model::{HostShader, Material, Model};
use crate::shader::ShaderSource;

impl Renderer {
    /// Copies a model's meshes and images to the GPU now, instead of at their first draw.
    pub fn upload(&mut self, model: &Model) -> Result<()> {
        self.recover_context()?;
        let _guard = self.gl.guard(self.config.restore_state);
        upload_within(&self.gl, &mut self.resources, model, Deadline::NONE).map(drop)
    }

    /// Frees a model's GPU copy now. It is uploaded again if it is drawn again. Without this call, the
    /// copy goes at the first frame after the model's last clone and instance do.
    pub fn release(&mut self, model: &Model) {
        self.preparations.forget(model);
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
