//! What a draw draws, and how.

use super::programs::host_shader::{HostShader, HostValue};
use crate::gl::Raster;
use crate::model::{Material, Model};
use crate::visibility::View;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PassKind {
    Depth,
    Opaque,
    Blended,
}

/// One way of drawing a scene, for [`Frame::draw`](crate::Frame::draw).
#[derive(Clone, Debug)]
pub struct Pass {
    pub(crate) kind: PassKind,
    pub(crate) depth_bias: [f32; 2],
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

    /// Blended materials, back to front, with the depth test but no depth writes.
    pub fn blended() -> Self {
        Self::new(PassKind::Blended)
    }

    fn new(kind: PassKind) -> Self {
        Self { kind, depth_bias: [0.0; 2], shader: None, values: Vec::new() }
    }

    /// Offsets depth as `glPolygonOffset` does, against shadow acne.
    pub fn set_depth_bias(&mut self, factor: f32, units: f32) -> &mut Self {
        self.depth_bias = [factor, units];
        self
    }

    pub(crate) fn draws(&self, material: &Material) -> bool {
        material.is_blended() == (self.kind == PassKind::Blended)
    }

    pub(crate) fn draws_any(&self, model: &Model) -> bool {
        if self.kind == PassKind::Blended { model.0.has_blended } else { model.0.has_opaque }
    }

    /// How many frames' poses the pass reads.
    pub(crate) fn ages(&self) -> usize {
        1 + usize::from(self.shader.as_ref().is_some_and(|shader| shader.uses_motion))
    }

    pub(crate) fn raster(&self, view: &View) -> Raster {
        Raster {
            writes_color: self.kind != PassKind::Depth,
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
