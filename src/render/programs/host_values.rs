//! Sets the uniforms and textures of the host's shaders, and lends the host's texture units to rigl's optional maps.

use super::programs::{LinkedProgram, OptionalMap};
use crate::error::{At, Error, Result, ensure};
use crate::gl::{Declared, FIRST_HOST_UNIT, Gl, TextureObject, UniformType};
use crate::light::Environment;
use crate::model::{HostValue, Material, MaterialMap, Sampler, ShaderValues, Texture, TextureWrap};
use crate::render::resources::textures::Textures;
use std::ops::Range;

/// The input of setting the values of one program, which is in use.
pub(crate) struct ValueBinder<'a> {
    pub gl: &'a Gl,
    pub textures: &'a mut Textures,
    pub program: &'a LinkedProgram,
    pub of_pass: &'a ShaderValues,
    pub material: &'a Material,
    pub environment: Option<&'a Environment>,
    pub shadow_maps: Option<TextureObject>,
}

impl<'a> ValueBinder<'a> {
    /// Passes and materials may share a program, so a uniform that has no value goes back to its initial one.
    pub fn bind(&mut self) -> Result<()> {
        let mut free_units = self.host_units();
        // Last element first, so that a value for a whole array is not undone.
        for uniform in self.program.host_uniforms.iter().rev() {
            self.set_uniform(uniform, &mut free_units).at(format_args!("uniform {:?}", uniform.name))?;
        }
        for (optional_map, sampler) in &self.program.optional_maps {
            let unit = self.take_unit(&mut free_units)?;
            self.bind_optional_map(*optional_map, unit as u32)?;
            self.gl.set_int(sampler, unit);
        }

        for (name, value) in &self.of_pass.0 {
            if let HostValue::Block(binding) = *value {
                self.gl.set_block_binding(self.program.program, name, binding)?;
            }
        }
        Ok(())
    }

    fn host_units(&self) -> Range<i32> {
        FIRST_HOST_UNIT as i32..self.gl.capabilities.texture_units as i32
    }

    fn value_of(&self, uniform: &Declared) -> Option<&'a HostValue> {
        self.material.values.get(&uniform.name).or(self.of_pass.get(&uniform.name))
    }

    /// The highest free unit that the host has not named for a sampler.
    fn take_unit(&self, free_units: &mut Range<i32>) -> Result<i32> {
        let is_named = |unit: i32| {
            let mut samplers = self
                .program
                .host_uniforms
                .iter()
                .filter(|uniform| matches!(uniform.kind, UniformType::Sampler(_)));
            samplers.any(|sampler| match self.value_of(sampler) {
                Some(HostValue::Ints(units)) => units.contains(&unit),
                _ => sampler.initial[0] == unit,
            })
        };
        free_units
            .rfind(|&unit| !is_named(unit))
            .ok_or_else(|| Error::invalid("there is no texture unit left for it"))
    }

    fn set_uniform(&mut self, uniform: &Declared, free_units: &mut Range<i32>) -> Result<()> {
        let gl = self.gl;
        let mut bind = |target: u32, texture: u32| {
            let unit = self.take_unit(free_units)?;
            gl.bind_texture(unit as u32, gl.host_texture(target, texture)?, None);
            gl.set_declared_ints(uniform, &[unit])
        };
        match (self.value_of(uniform), uniform.kind) {
            (Some(HostValue::Ints(units)), UniformType::Sampler(target)) => {
                let allowed = self.host_units();
                ensure!(
                    units.iter().all(|unit| allowed.contains(unit)),
                    "the host's texture units are {allowed:?}"
                );
                for &unit in units {
                    gl.give_back_unit(unit as u32, target);
                }
                gl.set_declared_ints(uniform, units)
            }
            (Some(HostValue::Floats(values)), _) => gl.set_declared_floats(uniform, values),
            (Some(HostValue::Ints(values)), _) => gl.set_declared_ints(uniform, values),
            (Some(&HostValue::Texture(texture)), UniformType::Sampler(target)) => bind(target, texture),
            (Some(HostValue::Map { texture, is_srgb }), UniformType::Sampler(glow::TEXTURE_2D)) => {
                let unit = self.take_unit(free_units)?;
                self.textures.bind_image(gl, unit as u32, &texture.image, texture.sampler, *is_srgb)?;
                gl.set_declared_ints(uniform, &[unit])
            }
            (Some(HostValue::Map { .. }), _) => Err(Error::invalid("an image needs a sampler2D")),
            (Some(_), _) => Err(Error::invalid("it is neither a sampler nor a block")),
            // A sampler with no texture still needs a unit: on one of rigl's, its type could clash with rigl's.
            (None, UniformType::Sampler(target)) if uniform.initial[0] < FIRST_HOST_UNIT as i32 => {
                bind(target, 0)
            }
            (None, UniformType::Sampler(target)) => {
                gl.give_back_unit(uniform.initial[0] as u32, target);
                gl.reset_declared(uniform)
            }
            (None, _) => gl.reset_declared(uniform),
        }
    }

    fn bind_optional_map(&mut self, optional_map: OptionalMap, unit: u32) -> Result<()> {
        match optional_map {
            OptionalMap::Shadow => {
                let missing = || {
                    Error::invalid(
                        "`rigl_shadow_at` needs finished shadow maps; `rigl_sun_shadow` works in every pass",
                    )
                };
                self.gl.bind_texture(unit, self.shadow_maps.ok_or_else(missing)?, None);
                Ok(())
            }
            OptionalMap::Environment => {
                let Some(environment) = self.environment else { return Ok(()) };
                let sampler =
                    Sampler { wrap: [TextureWrap::Repeat, TextureWrap::Clamp], ..Sampler::default() };
                self.textures.bind_image(self.gl, unit, &environment.image, sampler, false)
            }
            OptionalMap::OfMaterial(index) => {
                let MaterialMap { texture, is_srgb } = self.material.optional_maps()[index];
                let Some(Texture { image, sampler, .. }) = texture else { return Ok(()) };
                self.textures.bind_image(self.gl, unit, image, *sampler, is_srgb)
            }
        }
    }
}
