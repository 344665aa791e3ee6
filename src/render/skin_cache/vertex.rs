//! The vertices of the skin cache, as they are written and as draws read them.

use crate::gl::{Buffer, TextureObject};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;

pub(crate) const VERTEX_BYTES: usize = size_of::<CachedVertex>();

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

/// The cache's buffer, and the texture that reads it in place if there is one.
#[derive(Clone, Copy)]
pub(crate) struct CacheView {
    pub buffer: Buffer,
    /// With this, the instances of a batch are drawn in one call. Without it, each needs its own attributes.
    pub texture: Option<TextureObject>,
}
