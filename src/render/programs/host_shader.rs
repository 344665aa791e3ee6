//! Passes that use the host's fragment shader, with its uniforms and textures.

use super::linked::{Hooks, Linked};
use super::variant::Variant;
use crate::error::{At, Error, Result, ensure};
use crate::gl::{Declared, Gl, UniformType};
use crate::render::pass::Pass;
use crate::render::renderer::Renderer;
use crate::shader::ShaderSource;
use std::sync::Arc;

/// rigl uses the texture units below this one.
pub(crate) const FIRST_HOST_UNIT: i32 = 8;

#[derive(Debug)]
pub(crate) struct HostShader {
    pub source: ShaderSource,
    pub uses_motion: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum HostValue {
    Floats(smallvec::SmallVec<[f32; 16]>),
    Ints(smallvec::SmallVec<[i32; 4]>),
    Texture(u32),
    Block(u32),
}

impl Renderer {
    /// Gives `pass` the host's fragment shader, in place of the built-in shading or of an earlier one.
    ///
    /// The shader is linked against the static and the rigged vertex program. If that fails, the error
    /// names the file and line, and `pass` stays as it was.
    pub fn set_shader(&mut self, pass: &mut Pass, fragment: &ShaderSource) -> Result<()> {
        let uses_motion = fragment.expand()?.includes("rigl/motion.glsl");
        let candidate = Pass {
            shader: Some(Arc::new(HostShader { source: fragment.clone(), uses_motion })),
            ..pass.clone()
        };
        let _guard = self.gl.guard(self.core.config.restore_state);
        for variant in Variant::typical(&candidate, &self.core.config) {
            self.core.programs.activate(&self.gl, variant, Hooks { pass: Some(&candidate), effect: None })?;
        }
        *pass = candidate;
        Ok(())
    }
}

impl Pass {
    /// Sets a uniform made of floats: a scalar, a vector, a square matrix by columns, or an array of
    /// them. As in GL, a name that the shader does not use is ignored. A wrong type is an error at the draw.
    pub fn set_floats(&mut self, name: &str, values: &[f32]) -> &mut Self {
        self.set(name, HostValue::Floats(values.into()))
    }

    /// Sets a uniform made of integers or booleans, or points a sampler at a unit that the host binds
    /// itself: 8 or higher.
    pub fn set_ints(&mut self, name: &str, values: &[i32]) -> &mut Self {
        self.set(name, HostValue::Ints(values.into()))
    }

    /// Binds a GL texture to a sampler while the pass draws, with the texture's own parameters.
    pub fn set_texture(&mut self, name: &str, texture: u32) -> &mut Self {
        self.set(name, HostValue::Texture(texture))
    }

    /// Points a uniform block at a binding point, to which the host binds its buffer.
    pub fn set_uniform_block(&mut self, name: &str, binding: u32) -> &mut Self {
        self.set(name, HostValue::Block(binding))
    }

    fn set(&mut self, name: &str, value: HostValue) -> &mut Self {
        match self.values.iter_mut().find(|(known, _)| known == name) {
            Some((_, old)) => *old = value,
            None => self.values.push((name.to_owned(), value)),
        }
        self
    }

    /// Sets the values on the program in use.
    pub(crate) fn apply_values(&self, gl: &Gl, program: &Linked) -> Result<()> {
        // Counted from the top, so that they stay clear of units that the host names.
        let mut free_units = (FIRST_HOST_UNIT..gl.capabilities.texture_units as i32).rev();
        // Last element first, so that a value for a whole array is not undone. Passes may share a program.
        for uniform in program.host_uniforms.iter().rev() {
            let named = |name: &str| name == uniform.name || uniform.name.strip_suffix("[0]") == Some(name);
            let value = self.values.iter().find(|(name, _)| named(name)).map(|(_, value)| value);
            apply(gl, uniform, value, &mut free_units).at(format_args!("uniform {:?}", uniform.name))?;
        }
        self.values.iter().try_for_each(|(name, value)| match *value {
            HostValue::Block(binding) => gl.set_block_binding(program.program, name, binding),
            _ => Ok(()),
        })
    }
}

fn apply(
    gl: &Gl,
    uniform: &Declared,
    value: Option<&HostValue>,
    free_units: &mut impl Iterator<Item = i32>,
) -> Result<()> {
    match (value, uniform.kind) {
        (Some(HostValue::Ints(units)), UniformType::Sampler(_)) => {
            let allowed = FIRST_HOST_UNIT..gl.capabilities.texture_units as i32;
            ensure!(
                units.iter().all(|unit| allowed.contains(unit)),
                "the host's texture units are {allowed:?}"
            );
            gl.set_declared_ints(uniform, units)
        }
        (Some(HostValue::Floats(values)), _) => gl.set_declared_floats(uniform, values),
        (Some(HostValue::Ints(values)), _) => gl.set_declared_ints(uniform, values),
        (None, UniformType::Sampler(_)) if uniform.initial[0] >= FIRST_HOST_UNIT => {
            gl.reset_declared(uniform)
        }
        // A sampler with no texture still needs a unit: on unit 0 its type could clash with rigl's.
        (Some(HostValue::Texture(_)) | None, UniformType::Sampler(target)) => {
            let name = if let Some(&HostValue::Texture(name)) = value { name } else { 0 };
            let unit =
                free_units.next().ok_or_else(|| Error::invalid("there is no texture unit left for it"))?;
            gl.bind_texture(unit as u32, gl.host_texture(target, name)?, None);
            gl.set_declared_ints(uniform, &[unit])
        }
        (Some(_), _) => Err(Error::invalid("it is neither a sampler nor a block")),
        (None, _) => gl.reset_declared(uniform),
    }
}
