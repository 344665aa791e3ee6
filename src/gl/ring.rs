//! Which buffers a frame may write: a round-robin of slots, each with a fence.

use super::fence::Fence;
use super::gl::Gl;
use crate::error::{Error, ErrorKind, Result};
use glow::HasContext;

/// A wait is given up after this long, so that a lost context cannot hang the host.
const TIMEOUT_SECONDS: u32 = 120;

const NANOSECONDS_PER_SECOND: i32 = 1_000_000_000;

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
    /// The fence of each slot. Empty in the modes that have one buffer.
    fences: Vec<Option<Fence>>,
    /// The slot of the current frame.
    pub slot: usize,
    /// Whether that slot may have been written since it was last fenced.
    needs_fence: bool,
}

impl Ring {
    pub fn new(gl: &Gl, mode: UploadMode, slots: usize) -> Result<Self> {
        if mode == UploadMode::Persistent && !gl.capabilities.persistent_mapping {
            return Err(gl.capabilities.lacks("persistent mapping", "OpenGL 4.4 or GL_ARB_buffer_storage"));
        }

        let fences = match mode {
            UploadMode::Ring | UploadMode::Persistent => (0..slots).map(|_| None).collect(),
            UploadMode::Orphan | UploadMode::SubData => Vec::new(),
        };
        Ok(Self { fences, slot: 0, needs_fence: false })
    }

    /// Takes a slot that the GPU has done with. Returns whether that meant waiting.
    ///
    /// The ring turns only while the GPU is behind, so a GPU that keeps up costs one slot's memory.
    pub fn acquire(&mut self, gl: &Gl) -> Result<bool> {
        if self.fences.is_empty() {
            return Ok(false);
        }

        // Without mapping no write can race the GPU. Taking turns only spares the driver a wait.
        if !gl.capabilities.profile.has_mapping() {
            self.slot = (self.slot + 1) % self.fences.len();
            return Ok(false);
        }

        let slot = if self.is_busy(gl) { (self.slot + 1) % self.fences.len() } else { self.slot };

        let mut stalled = false;
        if let Some(fence) = &self.fences[slot] {
            stalled = wait_until_signaled(gl, fence)?;
        }
        if let Some(fence) = self.fences[slot].take() {
            fence.delete(gl);
        }

        self.slot = slot;
        self.needs_fence = true;
        Ok(stalled)
    }

    /// Fences the current slot behind everything drawn so far.
    pub fn release(&mut self, gl: &Gl) {
        if !self.needs_fence {
            return;
        }
        self.needs_fence = false;

        self.fences[self.slot] = Fence::new(gl);

        // With no fence, only waiting keeps the slot safe.
        if self.fences[self.slot].is_none() {
            // SAFETY: takes no pointer.
            unsafe { gl.raw.finish() };
        }
    }

    pub fn destroy(self, gl: &Gl) {
        for fence in self.fences.into_iter().flatten() {
            fence.delete(gl);
        }
    }

    /// Whether the GPU may still read the current slot.
    fn is_busy(&self, gl: &Gl) -> bool {
        self.fences[self.slot].as_ref().is_some_and(|fence| fence.is_pending(gl))
    }
}

/// Returns whether the GPU had yet to reach the fence.
fn wait_until_signaled(gl: &Gl, fence: &Fence) -> Result<bool> {
    let mut status = fence.wait(gl, 0);
    let stalled = status == glow::TIMEOUT_EXPIRED;

    for _ in 0..TIMEOUT_SECONDS {
        if status != glow::TIMEOUT_EXPIRED {
            break;
        }
        status = fence.wait(gl, NANOSECONDS_PER_SECOND);
    }

    if !matches!(status, glow::ALREADY_SIGNALED | glow::CONDITION_SATISFIED) {
        let cause = "the GPU never finished an earlier frame; is the context lost?";
        return Err(Error::new(ErrorKind::Driver, cause));
    }
    Ok(stalled)
}
