//! The GL objects that outlive a frame, and among them the sun's shadow maps.

use super::geometry::Geometry;
use super::textures::Textures;
use crate::error::Result;
use crate::gl::{DepthArray, Gl};
use crate::render::config::{BoneStorage, Config};

use crate::render::programs::programs::{Makers, Programs};
use crate::render::programs::uniforms::bone_capacity;
use crate::spare_memory::is_gone;
use crate::visibility::Cascade;
use glam::Vec4;

/// Places in `rigl_shadow`, which begins with the three axes.
const FIRST_CASCADE: usize = 3;
const COUNT_AND_TEXEL: usize = 7;

pub(crate) struct Resources {
    pub geometry: Geometry,
    pub textures: Textures,
    pub programs: Programs,

    pub shadows: ShadowMaps,
}

impl Resources {
    pub fn new(gl: &Gl, config: &Config) -> Self {
        let uniform_bones = (config.bones == Some(BoneStorage::Uniform)).then(|| bone_capacity(gl));
        Self {
            geometry: Geometry::new(uniform_bones, config.normals),
            textures: Textures::default(),
            programs: Programs::new(uniform_bones),

            shadows: ShadowMaps::default(),
        }
    }

    /// Frees what belongs to models, images and shaders that the host has dropped.
    pub fn begin_frame(&mut self, gl: &Gl) {
        self.geometry.release(gl, is_gone);
        self.textures.release(gl, is_gone);
        self.programs.release(gl, Makers::is_orphaned);
    }

    pub fn destroy(mut self, gl: &Gl) {
        self.geometry.release(gl, |_| true);
        self.textures.destroy(gl);
        self.programs.release(gl, |_| true);

        self.shadows.release(gl);
    }
}

/// The sun's shadows, for a host's program that includes `rigl/shadow.glsl`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ShadowMap {
    /// The `GL_TEXTURE_2D_ARRAY` for the sampler `rigl_shadow_map`. Bind it with no sampler object. In WebGL, call
    /// `Frame::shadow_texture` instead.
    pub texture: u32,
    /// The value of `uniform vec4 rigl_shadow[8]`.
    pub uniforms: [Vec4; 8],
}

#[derive(Default)]
pub(crate) struct ShadowMaps {
    maps: Option<DepthArray>,
    uniforms: [Vec4; 8],
    /// Whether every map has been drawn. None may be read before then.
    is_complete: bool,
}

impl ShadowMaps {
    /// The maps that were last drawn, with their uniforms.
    pub fn drawn(&self) -> Option<(DepthArray, [Vec4; 8])> {
        Some((self.maps.filter(|_| self.is_complete)?, self.uniforms))
    }

    /// Maps of this size and number, to be drawn anew.
    pub fn begin(&mut self, gl: &Gl, size: u32, count: u32) -> Result<DepthArray> {
        self.is_complete = false;
        if let Some(maps) = self.maps.filter(|maps| maps.size == size && maps.count == count) {
            return Ok(maps);
        }
        self.release(gl);
        self.uniforms[COUNT_AND_TEXEL] = Vec4::new(count as f32, (size as f32).recip(), 0.0, 0.0);
        Ok(*self.maps.insert(gl.depth_array(size, count)?))
    }

    pub fn place(&mut self, map: u32, cascade: &Cascade) {
        for axis in 0..3 {
            self.uniforms[axis] = cascade.axes.col(axis).extend(0.0);
        }
        self.uniforms[FIRST_CASCADE + map as usize] = cascade.center.extend(cascade.half_width.recip());
    }

    pub fn finish(&mut self) {
        self.is_complete = true;
    }

    pub fn release(&mut self, gl: &Gl) {
        if let Some(maps) = self.maps.take() {
            gl.delete_depth_array(maps);
        }
    }
}
