//! Compiles the engine's own shaders, with rigl's `#include` preprocessor.

use anyhow::{Error, Result, ensure};
use glow::{Context, HasContext, Program};
use rigl::{Capabilities, ExpandedShader, ShaderSource};

/// One of the engine's shader files, with the includes that it may use.
pub fn source(name: &str, text: &str) -> ShaderSource {
    ShaderSource::new(name, text).with_file("gbuffer.glsl", include_str!("gbuffer.glsl"))
}

pub fn link(
    gl: &Context,
    capabilities: &Capabilities,
    vertex: &ShaderSource,
    fragment: &ShaderSource,
) -> Result<Program> {
    // SAFETY: the context is current, and no call takes a raw pointer.
    unsafe {
        let program = gl.create_program().map_err(Error::msg)?;
        attach_shader(gl, program, glow::VERTEX_SHADER, &capabilities.expand(vertex)?)?;
        attach_shader(gl, program, glow::FRAGMENT_SHADER, &capabilities.expand(fragment)?)?;

        gl.link_program(program);
        ensure!(gl.get_program_link_status(program), gl.get_program_info_log(program));
        Ok(program)
    }
}

fn attach_shader(gl: &Context, program: Program, stage: u32, expanded: &ExpandedShader) -> Result<()> {
    // SAFETY: the context is current, and no call takes a raw pointer.
    unsafe {
        let shader = gl.create_shader(stage).map_err(Error::msg)?;
        gl.shader_source(shader, expanded.text());
        gl.compile_shader(shader);
        ensure!(gl.get_shader_compile_status(shader), expanded.map_log(&gl.get_shader_info_log(shader)));

        gl.attach_shader(program, shader);
        gl.delete_shader(shader);
    }
    Ok(())
}
