//! A context whose functions come from a loader, and whose objects are numbers.

use super::names::{Name, Object};
use crate::error::Result;
use crate::gl::state::setting::{Setting, Value};
use glow::HasContext;
use std::num::NonZeroU32;

pub(crate) struct Platform;

macro_rules! numbered_objects {
    ($($handle:ident),*) => {$(
        impl Object for glow::$handle {
            fn name(self) -> Name {
                self.0.get().into()
            }

            fn from_name(name: Name) -> Option<Self> {
                NonZeroU32::new(name as u32).map(Self)
            }
        }
    )*};
}

numbered_objects!(
    NativeBuffer,
    NativeFramebuffer,
    NativeProgram,
    NativeSampler,
    NativeTexture,
    NativeVertexArray
);

impl Platform {
    /// Whether the objects that were made so far are gone.
    pub fn has_lost_objects(&self) -> bool {
        false
    }

    /// A parameter's values, padded with zeros. It must have no more than four.
    pub(in crate::gl) fn integers(&self, gl: &glow::Context, parameter: u32) -> [i32; 4] {
        let mut integers = [0; 4];
        // SAFETY: the values fit.
        unsafe { gl.get_parameter_i32_slice(parameter, &mut integers) };
        integers
    }

    /// The object that is bound under `parameter`, at `index` if that binding has several.
    pub(in crate::gl) fn binding(&self, gl: &glow::Context, parameter: u32, index: Option<u32>) -> Name {
        // SAFETY: a binding has a single value.
        let name = unsafe {
            match index {
                Some(index) => gl.get_parameter_indexed_i32(parameter, index),
                None => gl.get_parameter_i32(parameter),
            }
        };
        (name as u32).into()
    }

    /// Makes a binding that glow cannot, and says so. Here glow can make them all.
    pub(in crate::gl) fn bind_host_object(&self, _: Setting, _: Value) -> bool {
        false
    }

    /// Is called once the host's state is back.
    pub(in crate::gl) fn forget_host_objects(&self) {}

    /// The texture that the host means by `number`.
    pub(in crate::gl) fn host_texture(&self, number: u32) -> Result<Name> {
        Ok(number.into())
    }

    pub(in crate::gl) fn is_texture(&self, gl: &glow::Context, name: Name) -> bool {
        // SAFETY: any name may be asked about.
        Object::from_name(name).is_some_and(|texture| unsafe { gl.is_texture(texture) })
    }

    pub(in crate::gl) fn is_program(&self, gl: &glow::Context, name: Name) -> bool {
        // SAFETY: any name may be asked about.
        Object::from_name(name).is_some_and(|program| unsafe { gl.is_program(program) })
    }

    /// glow takes a null fence for a success.
    pub(in crate::gl) fn is_fence(&self, fence: glow::Fence) -> bool {
        !fence.0.is_null()
    }
}
