//! Reads a host's cube map into an environment. Transform feedback gives floats on every GL, which a framebuffer does not.

use super::programs::linked::{LinkedProgram, StageSource};
use super::renderer::Renderer;
use crate::error::{Result, ensure};
use crate::gl::{Gl, Primitive};
use crate::model::{ENVIRONMENT_WIDTH, Environment};
use crate::shader::ShaderSource;
use glam::Vec3;

const HEIGHT: usize = ENVIRONMENT_WIDTH / 2;

impl Renderer {
    /// An environment from one of the host's `GL_TEXTURE_CUBE_MAP`s, which is sampled with its own parameters and must give
    /// linear values. This waits for the GPU and blurs on the CPU, so it is for loading time. The texture is not kept.
    pub fn environment_from_cube_map(&mut self, texture: u32) -> Result<Environment> {
        ensure!(texture != 0, "0 names no cube map");
        self.recover_context()?;
        let gl = &self.gl;
        let _guard = gl.guard(self.config.restore_state);

        let source =
            ShaderSource::embedded("rigl/cube_map.vert").with_define("RIGL_WIDTH", ENVIRONMENT_WIDTH);
        let stages = [
            StageSource { kind: glow::VERTEX_SHADER, source },
            StageSource { kind: glow::FRAGMENT_SHADER, source: ShaderSource::embedded("rigl/unused.frag") },
        ];
        let program = LinkedProgram::new(gl, &stages, &[c"rigl_out_color"])?.program;
        let pixels = capture_panorama(gl, texture);
        gl.delete_program(program);
        Environment::from_pixels(ENVIRONMENT_WIDTH as u32, HEIGHT as u32, &pixels?)
    }
}

/// The program is in use, and its sampler is on unit 0.
fn capture_panorama(gl: &Gl, texture: u32) -> Result<Vec<Vec3>> {
    let cube_map = gl.host_texture(glow::TEXTURE_CUBE_MAP, texture)?;
    let mut pixels = vec![Vec3::ZERO; ENVIRONMENT_WIDTH * HEIGHT];
    let byte_count = size_of_val(pixels.as_slice());
    let target = gl.idle_target()?;
    let buffer = gl.dynamic_buffer(byte_count)?;
    let array = gl.vertex_array(None)?;

    gl.bind_texture(0, cube_map, None);
    gl.capture(Some(target), buffer, 0..byte_count, || {
        gl.bind_vertex_array(array);
        gl.draw_in_order(Primitive::Points, 0..pixels.len(), 1);
    });
    let outcome = gl.read_buffer(buffer, 0, bytemuck::cast_slice_mut(&mut pixels));

    gl.delete_vertex_array(array);
    gl.delete_buffer(buffer);
    gl.delete_idle_target(target);
    outcome.map(|()| pixels)
}
