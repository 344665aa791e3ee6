//! The C calls that make environments for image-based light.

use crate::capi::render::renderer::with_renderer;
use crate::capi::support::boundary::handle_call;
use crate::capi::support::pointers::{RiglString, read_slice};
use crate::capi::support::registry::{Object, RiglHandle, register};
use crate::model::Environment;

impl Object for Environment {
    const NOUN: &'static str = "an environment";
}

/// A grey room with soft lights.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_environment_studio() -> RiglHandle {
    handle_call(|| Ok(register(Environment::studio())))
}

/// Reads an equirectangular .hdr file.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_environment_load(path: RiglString) -> RiglHandle {
    handle_call(|| Ok(register(Environment::load(path.read()?)?)))
}

/// Reads an .hdr file from memory. `name` stands for it in messages.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_environment_from_bytes(
    name: RiglString,
    bytes: *const u8,
    length: usize,
) -> RiglHandle {
    handle_call(|| {
        // SAFETY: the header's rule for arrays.
        let bytes = unsafe { read_slice(bytes, length) }?;
        Ok(register(Environment::from_bytes(name.read()?, bytes)?))
    })
}

/// Reads one of the host's cube maps back from the GPU, so it is for loading time.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_renderer_environment_from_cube_map(renderer: RiglHandle, texture: u32) -> RiglHandle {
    handle_call(|| {
        with_renderer(renderer, |state| state.renderer.environment_from_cube_map(texture)).map(register)
    })
}
