//! The skin cache as draws read it.

use crate::gl::{Buffer, TextureObject};

/// The cache's buffer, and the texture that reads it in place if there is one.
#[derive(Clone, Copy)]
pub(crate) struct CacheView {
    pub buffer: Buffer,
    /// With this, the instances of a batch are drawn in one call. Without it, each needs its own attributes.
    pub texture: Option<TextureObject>,
}
