//! Which buffers a frame may write: a round-robin of slots, each with a fence.

use crate::gl::{Gl, created};
use crate::{Error, ErrorKind, Result};
use glow::HasContext;

/// A wait is given up after this many seconds, so that a lost context cannot hang the host.
const PATIENCE: u32 = 120;

/// How each frame's bones reach the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UploadMode {
    /// A ring of fenced buffers, mapped without synchronisation.
    #[default]
    Ring,
    /// The same ring, mapped once for good. Needs GL 4.4 or `GL_ARB_buffer_storage`.
    Persistent,
    /// One buffer, given fresh storage each frame.
    Orphan,
    /// One buffer, written with `glBufferSubData`; the driver synchronises.
    SubData,
}

pub(crate) struct Ring {
    fences: Vec<Option<glow::Fence>>,
    /// The slot of the current frame.
    pub slot: usize,
    /// Whether that slot may have been written since it was last fenced.
    open: bool,
}

impl Ring {
    pub fn new(gl: &Gl, mode: UploadMode, slots: usize) -> Result<Self> {
        if mode == UploadMode::Persistent && !gl.capabilities.persistent_mapping {
            return Err(gl.capabilities.lacks("persistent mapping", "OpenGL 4.4 or GL_ARB_buffer_storage"));
        }
        let slots = if matches!(mode, UploadMode::Ring | UploadMode::Persistent) { slots } else { 0 };
        Ok(Self { fences: vec![None; slots], slot: 0, open: false })
    }

    /// Takes a slot that the GPU has done with. Returns whether that meant waiting.
    ///
    /// The ring turns only while the GPU is behind, so a GPU that keeps up costs one slot's memory.
    pub fn acquire(&mut self, gl: &Gl) -> Result<bool> {
        let Some(&current) = self.fences.get(self.slot) else { return Ok(false) };
        // SAFETY: each fence is live until it is deleted below.
        let poll = |fence, nanoseconds| unsafe {
            gl.raw.client_wait_sync(fence, glow::SYNC_FLUSH_COMMANDS_BIT, nanoseconds)
        };
        let is_busy = current.is_some_and(|fence| poll(fence, 0) == glow::TIMEOUT_EXPIRED);
        let next = (self.slot + usize::from(is_busy)) % self.fences.len();
        let mut stalled = false;
        if let Some(fence) = self.fences[next] {
            let wait = |nanoseconds| poll(fence, nanoseconds);
            let mut status = wait(0);
            stalled = status == glow::TIMEOUT_EXPIRED;
            for _ in 0..PATIENCE {
                if status == glow::TIMEOUT_EXPIRED {
                    status = wait(1_000_000_000);
                }
            }
            if !matches!(status, glow::ALREADY_SIGNALED | glow::CONDITION_SATISFIED) {
                return Err(Error::new(
                    ErrorKind::Driver,
                    "the GPU never finished an earlier frame; is the context lost?",
                ));
            }
            self.fences[next] = None;
            // SAFETY: nothing refers to the fence any more.
            unsafe { gl.raw.delete_sync(fence) };
        }
        (self.slot, self.open) = (next, true);
        Ok(stalled)
    }

    /// Fences the current slot behind everything drawn so far.
    pub fn release(&mut self, gl: &Gl) {
        if let Some(fence) = self.fences.get_mut(self.slot).filter(|_| std::mem::take(&mut self.open)) {
            // SAFETY: takes no pointer.
            *fence = created(unsafe { gl.raw.fence_sync(glow::SYNC_GPU_COMMANDS_COMPLETE, 0) }).ok();
            if fence.is_none() {
                // SAFETY: takes no pointer. With no fence, only waiting keeps the slot safe.
                unsafe { gl.raw.finish() };
            }
        }
    }

    pub fn destroy(self, gl: &Gl) {
        // SAFETY: each fence is live, and deleted once.
        self.fences.into_iter().flatten().for_each(|fence| unsafe { gl.raw.delete_sync(fence) });
    }
}
