//! Fences, which tell how far the GPU has got.

use super::gl::Gl;
use glow::HasContext;

pub(super) struct Fence(glow::Fence);

impl Fence {
    /// A fence behind all that has been issued so far; `None` if the driver makes none.
    pub fn new(gl: &Gl) -> Option<Self> {
        // SAFETY: takes no pointer.
        let fence = unsafe { gl.raw.fence_sync(glow::SYNC_GPU_COMMANDS_COMPLETE, 0) }.ok()?;
        gl.platform.is_fence(fence).then_some(Self(fence))
    }

    /// Waits for at most `nanoseconds`, and returns the status from `glClientWaitSync`.
    pub fn wait(&self, gl: &Gl, nanoseconds: i32) -> u32 {
        // A flush can split a tiled GPU's render pass, so only a real wait asks for one.
        let flags = if nanoseconds > 0 { glow::SYNC_FLUSH_COMMANDS_BIT } else { 0 };
        // SAFETY: the fence is live until it is deleted.
        unsafe { gl.raw.client_wait_sync(self.0, flags, nanoseconds) }
    }

    /// One that fails counts as pending, so that a later wait reports it.
    pub fn is_pending(&self, gl: &Gl) -> bool {
        !matches!(self.wait(gl, 0), glow::ALREADY_SIGNALED | glow::CONDITION_SATISFIED)
    }

    pub fn delete(self, gl: &Gl) {
        // SAFETY: the fence is live, and is deleted once.
        unsafe { gl.raw.delete_sync(self.0) };
    }
}
