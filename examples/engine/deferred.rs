//! The host: a deferred renderer in plain glow, with a floor, a G-buffer and a shadow map.
//!
//! Every `unsafe` block is GL calls on the canvas's current context, none of which takes a raw pointer.

use crate::common::canvas::{Canvas, Size};
use crate::program::{link, source};
use crate::target::{GBuffer, Target};
use anyhow::{Error, Result};
use glow::{Context, Framebuffer, HasContext, Program, Texture, VertexArray};
use rigl::Capabilities;
use rigl::glam::{Mat4, Vec3};

const SHADOW_MAP_SIZE: Size = Size::new(2048, 2048);

pub struct Deferred {
    shadow_map: Target,
    gbuffer: GBuffer,
    /// The canvas's framebuffer; `None` is a window's own.
    screen: Option<Framebuffer>,
    floor_program: Program,
    light_program: Program,
    /// The vertex shaders need only `gl_VertexID`, but a core context draws nothing without a vertex array.
    empty_vertex_array: VertexArray,
}

impl Deferred {
    pub fn new(canvas: &Canvas, capabilities: &Capabilities) -> Result<Self> {
        let gl = &canvas.gl;
        // SAFETY: see the module's note.
        let screen = unsafe { gl.get_parameter_framebuffer(glow::DRAW_FRAMEBUFFER_BINDING) };
        // SAFETY: see the module's note.
        let empty_vertex_array = unsafe { gl.create_vertex_array() }.map_err(Error::msg)?;

        let shadow_map = Target::new(gl, SHADOW_MAP_SIZE)?;
        let gbuffer = GBuffer::new(gl, canvas.size)?;

        let floor_vertex = source("floor.vert", include_str!("floor.vert"));
        let floor_fragment = source("floor.frag", include_str!("floor.frag"));
        let floor_program = link(gl, capabilities, &floor_vertex, &floor_fragment)?;

        let light_vertex = source("light.vert", include_str!("light.vert"));
        let light_fragment = source("light.frag", include_str!("light.frag"));
        let light_program = link(gl, capabilities, &light_vertex, &light_fragment)?;

        Ok(Self { shadow_map, gbuffer, screen, floor_program, light_program, empty_vertex_array })
    }

    /// Replaces the G-buffer if it is not of this size.
    pub fn resize(&mut self, gl: &Context, size: Size) -> Result<()> {
        if self.gbuffer.target.size != size {
            let new = GBuffer::new(gl, size)?;
            let old = std::mem::replace(&mut self.gbuffer, new);
            old.destroy(gl);
        }
        Ok(())
    }

    pub fn begin_shadow_map(&self, gl: &Context) {
        self.shadow_map.bind_and_clear(gl);
    }

    pub fn begin_gbuffer(&self, gl: &Context) {
        self.gbuffer.target.bind_and_clear(gl);
    }

    pub fn draw_floor(&self, gl: &Context, view_projection: Mat4) {
        // SAFETY: see the module's note.
        unsafe {
            gl.enable(glow::DEPTH_TEST);
            gl.use_program(Some(self.floor_program));
        }
        set_matrix(gl, self.floor_program, "view_projection", view_projection);
        self.draw_quad(gl);
    }

    /// Lights the G-buffer onto the screen.
    pub fn draw_lighting(&self, gl: &Context, sun_view_projection: Mat4, to_sun: Vec3) {
        let program = self.light_program;
        // SAFETY: see the module's note.
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, self.screen);
            gl.disable(glow::DEPTH_TEST);
            gl.use_program(Some(program));
        }

        set_texture(gl, program, "albedos", 0, self.gbuffer.albedos);
        set_texture(gl, program, "normals", 1, self.gbuffer.normals);
        set_texture(gl, program, "positions", 2, self.gbuffer.positions);
        set_texture(gl, program, "shadow_map", 3, self.shadow_map.depth);
        set_matrix(gl, program, "sun_view_projection", sun_view_projection);
        set_vector(gl, program, "to_sun", to_sun);
        self.draw_quad(gl);
    }

    fn draw_quad(&self, gl: &Context) {
        // SAFETY: see the module's note.
        unsafe {
            gl.bind_vertex_array(Some(self.empty_vertex_array));
            gl.draw_arrays(glow::TRIANGLE_STRIP, 0, 4);
        }
    }
}

fn set_texture(gl: &Context, program: Program, name: &str, unit: u32, texture: Texture) {
    // SAFETY: see the module's note.
    unsafe {
        gl.active_texture(glow::TEXTURE0 + unit);
        gl.bind_texture(glow::TEXTURE_2D, Some(texture));
        let location = gl.get_uniform_location(program, name);
        gl.uniform_1_i32(location.as_ref(), unit as i32);
    }
}

fn set_matrix(gl: &Context, program: Program, name: &str, matrix: Mat4) {
    let transpose = false;
    // SAFETY: see the module's note.
    unsafe {
        let location = gl.get_uniform_location(program, name);
        gl.uniform_matrix_4_f32_slice(location.as_ref(), transpose, matrix.as_ref());
    }
}

fn set_vector(gl: &Context, program: Program, name: &str, vector: Vec3) {
    // SAFETY: see the module's note.
    unsafe {
        let location = gl.get_uniform_location(program, name);
        gl.uniform_3_f32_slice(location.as_ref(), vector.as_ref());
    }
}
