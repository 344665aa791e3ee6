//! The C calls for the host's own shaders.

use super::pass::with_pass;
use super::renderer::{renderer_call, with_renderer};
use crate::capi::support::boundary::{c_string, handle_call, string_call};
use crate::capi::support::pointers::RiglString;
use crate::capi::support::registry::{Object, RiglHandle, find, register};
use crate::error::Result;
use crate::shader::ShaderSource;
use std::ffi::c_char;

impl Object for ShaderSource {
    const NOUN: &'static str = "a shader source";
}

fn copy_of(source: RiglHandle) -> Result<ShaderSource> {
    Ok(ShaderSource::clone(&*find(source)?))
}

/// GLSL text that may `#include` other files. `name` stands for it in messages.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_shader_source_new(name: RiglString, text: RiglString) -> RiglHandle {
    handle_call(|| Ok(register(ShaderSource::new(name.read()?, text.read()?))))
}

/// A new source, with one more file for `#include` to find.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_shader_source_with_file(
    source: RiglHandle,
    name: RiglString,
    text: RiglString,
) -> RiglHandle {
    handle_call(|| Ok(register(copy_of(source)?.with_file(name.read()?, text.read()?))))
}

/// A new source, with one more `#define`.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_shader_source_with_define(
    source: RiglHandle,
    name: RiglString,
    value: RiglString,
) -> RiglHandle {
    handle_call(|| Ok(register(copy_of(source)?.with_define(name.read()?, value.read()?))))
}

/// Compiles a fragment shader for a pass. If that fails, the error names the file and the line, and the pass keeps its old one.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_renderer_set_shader(
    renderer: RiglHandle,
    pass: RiglHandle,
    source: RiglHandle,
) -> bool {
    renderer_call(renderer, |state| with_pass(pass, |pass| state.renderer.set_shader(pass, &*find(source)?)))
}

/// Compiles a vertex hook for a pass. `margin` is how far it may move a vertex in the world.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_renderer_set_vertex_hook(
    renderer: RiglHandle,
    pass: RiglHandle,
    source: RiglHandle,
    margin: f32,
) -> bool {
    renderer_call(renderer, |state| {
        with_pass(pass, |pass| state.renderer.set_vertex_hook(pass, &*find(source)?, margin))
    })
}

/// The text of a source with its includes resolved, for a program that the host links itself in the renderer's context. It
/// lives until the next such call on the renderer.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_renderer_expand(renderer: RiglHandle, source: RiglHandle) -> *const c_char {
    string_call(|| {
        with_renderer(renderer, |state| {
            let expanded = state.renderer.capabilities().expand(&*find(source)?)?;
            state.expanded_shader = c_string(expanded.text());
            Ok(state.expanded_shader.as_ptr())
        })
    })
}
