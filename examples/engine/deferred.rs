//! The host: a deferred renderer in plain glow, with a floor, a G-buffer and a shadow map.
//!
//! Every `unsafe` block is GL calls on the stage's current context, none of which takes a raw pointer.

use crate::common::canvas::Stage;
use anyhow::{Error, Result, ensure};
use glow::{Context, HasContext};
use rigl::ShaderSource;
use rigl::glam::{Mat4, Vec3};

const SHADOW_SIZE: [u32; 2] = [2048; 2];

/// A framebuffer with its colour textures, then its depth texture.
pub struct Target {
    framebuffer: glow::Framebuffer,
    textures: Vec<glow::Texture>,
    size: [u32; 2],
}

pub struct Deferred {
    pub shadow_map: Target,
    pub gbuffer: Target,
    screen: Option<glow::Framebuffer>,
    floor: glow::Program,
    light: glow::Program,
    no_attributes: glow::VertexArray,
}

/// One of the engine's shader files, with the includes that it may use.
pub fn shader(name: &str, text: &str) -> ShaderSource {
    ShaderSource::new(name, text).with_file("gbuffer.glsl", include_str!("gbuffer.glsl"))
}

impl Target {
    fn new(gl: &Context, size: [u32; 2], colors: &[u32]) -> Result<Self> {
        let mut attachments: Vec<_> = colors
            .iter()
            .zip(glow::COLOR_ATTACHMENT0..)
            .map(|(&format, to)| (format, glow::RGBA, to))
            .collect();
        let drawn: Vec<u32> = attachments.iter().map(|attachment| attachment.2).collect();
        attachments.push((glow::DEPTH_COMPONENT24, glow::DEPTH_COMPONENT, glow::DEPTH_ATTACHMENT));
        // SAFETY: see the module's note.
        unsafe {
            let mut target = Self {
                framebuffer: gl.create_framebuffer().map_err(Error::msg)?,
                textures: Vec::new(),
                size,
            };
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(target.framebuffer));
            for (format, layout, attachment) in attachments {
                let (texture, [width, height]) =
                    (gl.create_texture().map_err(Error::msg)?, size.map(|side| side as i32));
                gl.bind_texture(glow::TEXTURE_2D, Some(texture));
                let nothing = glow::PixelUnpackData::Slice(None);
                gl.tex_image_2d(
                    glow::TEXTURE_2D,
                    0,
                    format as i32,
                    width,
                    height,
                    0,
                    layout,
                    glow::FLOAT,
                    nothing,
                );
                gl.tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_MIN_FILTER, glow::LINEAR as i32);
                gl.framebuffer_texture_2d(glow::FRAMEBUFFER, attachment, glow::TEXTURE_2D, Some(texture), 0);
                target.textures.push(texture);
            }
            gl.tex_parameter_i32(
                glow::TEXTURE_2D,
                glow::TEXTURE_COMPARE_MODE,
                glow::COMPARE_REF_TO_TEXTURE as i32,
            );
            gl.draw_buffers(&drawn);
            gl.read_buffer(glow::NONE);
            Ok(target)
        }
    }

    fn gbuffer(gl: &Context, size: [u32; 2]) -> Result<Self> {
        Self::new(gl, size, &[glow::RGBA16F, glow::RGBA16F, glow::RGBA32F])
    }

    /// Binds and clears the target.
    pub fn begin(&self, gl: &Context) {
        // SAFETY: see the module's note.
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(self.framebuffer));
            gl.viewport(0, 0, self.size[0] as i32, self.size[1] as i32);
            gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
        }
    }
}

impl Deferred {
    pub fn new(stage: &Stage) -> Result<Self> {
        let gl = &stage.gl;
        // SAFETY: see the module's note.
        let (screen, no_attributes) = unsafe {
            (gl.get_parameter_framebuffer(glow::DRAW_FRAMEBUFFER_BINDING), gl.create_vertex_array())
        };
        Ok(Self {
            screen,
            no_attributes: no_attributes.map_err(Error::msg)?,
            shadow_map: Target::new(gl, SHADOW_SIZE, &[])?,
            gbuffer: Target::gbuffer(gl, stage.size)?,
            floor: link(
                gl,
                [
                    shader("floor.vert", include_str!("floor.vert")),
                    shader("floor.frag", include_str!("floor.frag")),
                ],
            )?,
            light: link(
                gl,
                [
                    shader("light.vert", include_str!("light.vert")),
                    shader("light.frag", include_str!("light.frag")),
                ],
            )?,
        })
    }

    pub fn fit(&mut self, Stage { gl, size, .. }: &Stage) -> Result<()> {
        if self.gbuffer.size != *size {
            let old = std::mem::replace(&mut self.gbuffer, Target::gbuffer(gl, *size)?);
            // SAFETY: see the module's note.
            unsafe {
                gl.delete_framebuffer(old.framebuffer);
                old.textures.into_iter().for_each(|texture| gl.delete_texture(texture));
            }
        }
        Ok(())
    }

    pub fn draw_floor(&self, gl: &Context, view_projection: Mat4) {
        // SAFETY: see the module's note.
        unsafe {
            gl.enable(glow::DEPTH_TEST);
            gl.use_program(Some(self.floor));
            gl.uniform_matrix_4_f32_slice(
                gl.get_uniform_location(self.floor, "view_projection").as_ref(),
                false,
                view_projection.as_ref(),
            );
            gl.bind_vertex_array(Some(self.no_attributes));
            gl.draw_arrays(glow::TRIANGLE_STRIP, 0, 4);
        }
    }

    /// Lights the G-buffer onto the screen.
    pub fn resolve(&self, gl: &Context, sun_view_projection: Mat4, to_sun: Vec3) {
        let inputs = self.gbuffer.textures[..3].iter().chain(&self.shadow_map.textures);
        // SAFETY: see the module's note.
        unsafe {
            let uniform = |name| gl.get_uniform_location(self.light, name);
            gl.bind_framebuffer(glow::FRAMEBUFFER, self.screen);
            gl.disable(glow::DEPTH_TEST);
            gl.use_program(Some(self.light));
            for ((name, &texture), unit) in
                ["albedos", "normals", "positions", "shadow_map"].into_iter().zip(inputs).zip(0..)
            {
                gl.active_texture(glow::TEXTURE0 + unit);
                gl.bind_texture(glow::TEXTURE_2D, Some(texture));
                gl.uniform_1_i32(uniform(name).as_ref(), unit as i32);
            }
            gl.uniform_matrix_4_f32_slice(
                uniform("sun_view_projection").as_ref(),
                false,
                sun_view_projection.as_ref(),
            );
            gl.uniform_3_f32_slice(uniform("to_sun").as_ref(), to_sun.as_ref());
            gl.draw_arrays(glow::TRIANGLE_STRIP, 0, 4);
        }
    }
}

fn link(gl: &Context, sources: [ShaderSource; 2]) -> Result<glow::Program> {
    // SAFETY: see the module's note.
    unsafe {
        let program = gl.create_program().map_err(Error::msg)?;
        for (stage, source) in [glow::VERTEX_SHADER, glow::FRAGMENT_SHADER].into_iter().zip(sources) {
            let (shader, expanded) = (gl.create_shader(stage).map_err(Error::msg)?, source.expand()?);
            gl.shader_source(shader, expanded.text());
            gl.compile_shader(shader);
            ensure!(gl.get_shader_compile_status(shader), expanded.map_log(&gl.get_shader_info_log(shader)));
            gl.attach_shader(program, shader);
            gl.delete_shader(shader);
        }
        gl.link_program(program);
        ensure!(gl.get_program_link_status(program), gl.get_program_info_log(program));
        Ok(program)
    }
}
