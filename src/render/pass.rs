//! What a draw draws, and how.

use crate::gl::{DepthBias, Raster};
use crate::model::Material;
use crate::shader::ShaderSource;
use crate::visibility::{View, WantedMaterials};
use smallvec::SmallVec;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PassKind {
    Depth,
    Opaque,
    BlendedDepth,
    Blended,
}

/// The host's fragment shader.
#[derive(Debug)]
pub(crate) struct HostShader {
    pub source: ShaderSource,
    pub uses_motion: bool,
}

/// What the host has set for a uniform or a uniform block.
#[derive(Clone, Debug)]
pub(crate) enum HostValue {
    Floats(SmallVec<[f32; 16]>),
    Ints(SmallVec<[i32; 4]>),
    Texture(u32),
    Block(u32),
}

/// One way of drawing a scene, for [`Frame::draw`](crate::Frame::draw).
#[derive(Clone, Debug)]
pub struct Pass {
    pub(crate) kind: PassKind,
    pub(crate) depth_bias: DepthBias,
    pub(crate) shader: Option<Arc<HostShader>>,
    pub(crate) values: Vec<(String, HostValue)>,
}

impl Pass {
    /// Opaque and masked materials, into depth alone: for a pre-pass or a shadow map.
    pub fn depth() -> Self {
        Self::new(PassKind::Depth)
    }

    /// Opaque and masked materials, into colour and depth.
    pub fn opaque() -> Self {
        Self::new(PassKind::Opaque)
    }

    /// Blended materials where their alpha is 1, into depth alone. Drawn before [`blended`](Self::blended), it
    /// lets the solid parts of hair or of a body hide what is behind them, in whatever order the triangles come.
    pub fn blended_depth() -> Self {
        Self::new(PassKind::BlendedDepth)
    }

    /// Blended materials, back to front, with the depth test but no depth writes.
    pub fn blended() -> Self {
        Self::new(PassKind::Blended)
    }

    fn new(kind: PassKind) -> Self {
        Self { kind, depth_bias: DepthBias::NONE, shader: None, values: Vec::new() }
    }

    /// Offsets depth as `glPolygonOffset` does, against shadow acne.
    pub fn set_depth_bias(&mut self, factor: f32, units: f32) -> &mut Self {
        self.depth_bias = DepthBias { factor, units };
        self
    }

    /// Sets a uniform made of floats: a scalar, a vector, a square matrix by columns, or an array of
    /// them. As in GL, a name that the shader does not use is ignored. A wrong type is an error at the draw.
    pub fn set_floats(&mut self, name: &str, values: &[f32]) -> &mut Self {
        self.set(name, HostValue::Floats(values.into()))
    }

    /// Sets a uniform made of integers or booleans, or points a sampler at a unit that the host binds
    /// itself: 8 or higher.
    pub fn set_ints(&mut self, name: &str, values: &[i32]) -> &mut Self {
        self.set(name, HostValue::Ints(values.into()))
    }

    /// Binds a GL texture to a sampler while the pass draws, with the texture's own parameters.
    pub fn set_texture(&mut self, name: &str, texture: u32) -> &mut Self {
        self.set(name, HostValue::Texture(texture))
    }

    /// Points a uniform block at a binding point, to which the host binds its buffer.
    pub fn set_uniform_block(&mut self, name: &str, binding: u32) -> &mut Self {
        self.set(name, HostValue::Block(binding))
    }

    fn set(&mut self, name: &str, value: HostValue) -> &mut Self {
        match self.values.iter_mut().find(|(known, _)| known == name) {
            Some((_, old)) => *old = value,
            None => self.values.push((name.to_owned(), value)),
        }
        self
    }

    pub(crate) fn draws(&self, material: &Material) -> bool {
        match self.kind {
            PassKind::Depth | PassKind::Opaque => !material.is_blended(),
            PassKind::BlendedDepth => material.is_blended() && material.base_color.w >= 1.0,
            PassKind::Blended => material.is_blended(),
        }
    }

    pub(crate) fn draws_blended(&self) -> bool {
        matches!(self.kind, PassKind::BlendedDepth | PassKind::Blended)
    }

    pub(crate) fn writes_color(&self) -> bool {
        matches!(self.kind, PassKind::Opaque | PassKind::Blended)
    }

    pub(crate) fn materials(&self) -> WantedMaterials {
        if self.draws_blended() { WantedMaterials::Blended } else { WantedMaterials::Opaque }
    }

    /// How many frames' poses the pass reads.
    pub(crate) fn frame_count(&self) -> usize {
        let uses_motion = self.shader.as_ref().is_some_and(|shader| shader.uses_motion);
        if uses_motion { 2 } else { 1 }
    }

    pub(crate) fn raster(&self, view: &View) -> Raster {
        Raster {
            writes_color: self.writes_color(),
            writes_depth: self.kind != PassKind::Blended,
            tests_depth: true,
            blends: self.kind == PassKind::Blended,
            reversed_depth: view.reversed_depth,
            clamps_depth: !view.near_plane_culls,
            encodes_srgb: view.linear_output,
            depth_bias: self.depth_bias,
        }
    }
}
