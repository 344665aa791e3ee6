//! A vertex of the skin cache.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// What `rigl/capture.vert` and `rigl/skin.comp` write, in model space.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct CachedVertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub tangent: [f32; 4],
    /// The position one frame ago.
    pub previous: Vec3,
}

pub(crate) const VERTEX_BYTES: usize = size_of::<CachedVertex>();
