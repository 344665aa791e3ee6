//! The sun's shadow maps, and what shaders need in order to read them.

use crate::error::Result;
use crate::gl::{DepthLayers, Gl};
use crate::visibility::Cascade;
use glam::Vec4;

/// Places in `rigl_shadow`, which begins with the three axes.
const FIRST_CASCADE: usize = 3;
const COUNT_AND_TEXEL: usize = 7;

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
    layers: Option<DepthLayers>,
    uniforms: [Vec4; 8],
    /// Whether every layer has been drawn. None may be read before then.
    is_complete: bool,
}

impl ShadowMaps {
    /// The maps that were last drawn, with their uniforms.
    pub fn drawn(&self) -> Option<(DepthLayers, [Vec4; 8])> {
        Some((self.layers.filter(|_| self.is_complete)?, self.uniforms))
    }

    /// Maps of this size and number, to be drawn anew.
    pub fn begin(&mut self, gl: &Gl, size: u32, count: u32) -> Result<DepthLayers> {
        self.is_complete = false;
        if let Some(layers) = self.layers.filter(|layers| layers.size == size && layers.count == count) {
            return Ok(layers);
        }
        self.release(gl);
        self.uniforms[COUNT_AND_TEXEL] = Vec4::new(count as f32, (size as f32).recip(), 0.0, 0.0);
        Ok(*self.layers.insert(gl.depth_layers(size, count)?))
    }

    pub fn place(&mut self, layer: u32, cascade: &Cascade) {
        for axis in 0..3 {
            self.uniforms[axis] = cascade.axes.col(axis).extend(0.0);
        }
        self.uniforms[FIRST_CASCADE + layer as usize] = cascade.center.extend(cascade.half_width.recip());
    }

    pub fn finish(&mut self) {
        self.is_complete = true;
    }

    pub fn release(&mut self, gl: &Gl) {
        if let Some(layers) = self.layers.take() {
            gl.delete_depth_layers(layers);
        }
    }
}
