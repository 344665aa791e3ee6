//! Sampler objects.

use crate::error::Result;
use crate::gl::checks::created;
use crate::gl::context::Gl;
use crate::gl::platform::{Name, Object};
use glow::HasContext;

#[derive(Clone, Copy, Debug)]
pub(crate) struct SamplerObject {
    raw: glow::Sampler,
}

impl SamplerObject {
    pub(super) fn name(self) -> Name {
        self.raw.name()
    }
}

/// Filters and wrap modes, as GL's constants.
pub(crate) struct SamplerParameters {
    pub mag_filter: u32,
    pub min_filter: u32,
    pub wrap_s: u32,
    pub wrap_t: u32,
}

impl Gl {
    pub fn sampler(&self, parameters: &SamplerParameters) -> Result<SamplerObject> {
        let gl = &self.raw;
        // SAFETY: none of these calls takes a pointer.
        unsafe {
            let raw = created(gl.create_sampler())?;
            gl.sampler_parameter_i32(raw, glow::TEXTURE_MAG_FILTER, parameters.mag_filter as i32);
            gl.sampler_parameter_i32(raw, glow::TEXTURE_MIN_FILTER, parameters.min_filter as i32);
            gl.sampler_parameter_i32(raw, glow::TEXTURE_WRAP_S, parameters.wrap_s as i32);
            gl.sampler_parameter_i32(raw, glow::TEXTURE_WRAP_T, parameters.wrap_t as i32);
            Ok(SamplerObject { raw })
        }
    }

    pub fn delete_sampler(&self, sampler: SamplerObject) {
        // SAFETY: takes no pointer.
        unsafe { self.raw.delete_sampler(sampler.raw) };
        self.forget_bindings();
    }
}
