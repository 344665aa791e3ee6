//! What a platform finds out about the host's context.

use super::functions::Functions;
use crate::gl::capabilities::Capabilities;

pub(crate) struct Connection<Platform> {
    pub(in crate::gl) capabilities: Capabilities,
    pub(in crate::gl) platform: Platform,
    pub(in crate::gl) raw: glow::Context,
    pub(in crate::gl) functions: Functions,
}
