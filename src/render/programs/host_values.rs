//! Sets the uniforms and textures of the host's fragment shader.

use super::linked::LinkedProgram;
use crate::error::{At, Error, Result, ensure};
use crate::gl::{Declared, FIRST_HOST_UNIT, Gl, UniformType};
use crate::render::pass::{HostValue, Pass};
use std::iter::Rev;
use std::ops::Range;

/// Sets the values of `pass` on `program`, which is in use. Passes may share a program, so a uniform that has no
/// value goes back to its initial one.
pub(crate) fn apply_host_values(gl: &Gl, pass: &Pass, program: &LinkedProgram) -> Result<()> {
    // Counted from the top, so that they stay clear of units that the host names.
    let mut free_units = host_units(gl).rev();
    // Last element first, so that a value for a whole array is not undone.
    for uniform in program.host_uniforms.iter().rev() {
        let is_its_name = |name: &str| name == uniform.name || uniform.name.strip_suffix("[0]") == Some(name);
        let value = pass.values.iter().find(|(name, _)| is_its_name(name)).map(|(_, value)| value);
        apply_value(gl, uniform, value, &mut free_units).at(format_args!("uniform {:?}", uniform.name))?;
    }

    for (name, value) in &pass.values {
        if let HostValue::Block(binding) = *value {
            gl.set_block_binding(program.program, name, binding)?;
        }
    }
    Ok(())
}

fn host_units(gl: &Gl) -> Range<i32> {
    FIRST_HOST_UNIT as i32..gl.capabilities.texture_units as i32
}

fn apply_value(
    gl: &Gl,
    uniform: &Declared,
    value: Option<&HostValue>,
    free_units: &mut Rev<Range<i32>>,
) -> Result<()> {
    let mut bind = |target: u32, texture: u32| {
        let unit = free_units.next().ok_or_else(|| Error::invalid("there is no texture unit left for it"))?;
        gl.bind_texture(unit as u32, gl.host_texture(target, texture)?, None);
        gl.set_declared_ints(uniform, &[unit])
    };
    match (value, uniform.kind) {
        (Some(HostValue::Ints(units)), UniformType::Sampler(_)) => {
            let allowed = host_units(gl);
            ensure!(
                units.iter().all(|unit| allowed.contains(unit)),
                "the host's texture units are {allowed:?}"
            );
            gl.set_declared_ints(uniform, units)
        }
        (Some(HostValue::Floats(values)), _) => gl.set_declared_floats(uniform, values),
        (Some(HostValue::Ints(values)), _) => gl.set_declared_ints(uniform, values),
        (Some(&HostValue::Texture(texture)), UniformType::Sampler(target)) => bind(target, texture),
        (Some(_), _) => Err(Error::invalid("it is neither a sampler nor a block")),
        // A sampler with no texture still needs a unit: on one of rigl's, its type could clash with rigl's.
        (None, UniformType::Sampler(target)) if uniform.initial[0] < FIRST_HOST_UNIT as i32 => {
            bind(target, 0)
        }
        (None, _) => gl.reset_declared(uniform),
    }
}
