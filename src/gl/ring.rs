//! Which buffers a frame may write: slots, each fenced until the GPU has read it.

use super::fence::Fence;
use super::gl::Gl;
use crate::error::{Error, ErrorKind, Result};
use glow::HasContext;
use std::collections::VecDeque;

/// A wait is given up after this long, so that a lost context cannot hang the host.
const TIMEOUT_SECONDS: u32 = 120;

/// So many slots may be in flight whatever they hold. Past that, the ring grows only while they hold less than these bytes.
const USUAL_SLOTS: usize = 3;
const MOST_BYTES_IN_FLIGHT: usize = 128 << 20;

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
    /// 0 in the modes that have one buffer.
    most_slots: usize,
    /// Oldest first.
    in_flight: VecDeque<Flight>,
    /// The slot of the current frame.
    pub slot: usize,
    /// Whether that slot may have been written since it was last fenced.
    needs_fence: bool,
}

/// A frame that the GPU may still read.
struct Flight {
    slot: usize,
    fence: Fence,
    bytes: usize,
}

impl Ring {
    pub fn new(gl: &Gl, mode: UploadMode, most_slots: usize) -> Result<Self> {
        if mode == UploadMode::Persistent && !gl.capabilities.persistent_mapping {
            return Err(gl.capabilities.lacks("persistent mapping", "OpenGL 4.4 or GL_ARB_buffer_storage"));
        }
        let most_slots =
            if matches!(mode, UploadMode::Ring | UploadMode::Persistent) { most_slots } else { 0 };
        Ok(Self { most_slots, in_flight: VecDeque::with_capacity(most_slots), slot: 0, needs_fence: false })
    }

    /// Takes the first slot that the GPU has done with, so a GPU that keeps up costs one slot's memory. Returns whether that
    /// meant waiting.
    pub fn acquire(&mut self, gl: &Gl) -> Result<bool> {
        if self.most_slots == 0 {
            return Ok(false);
        }

        // Without mapping no write can race the GPU. Taking turns only spares the driver a wait.
        if !gl.capabilities.profile.has_mapping() {
            self.slot = (self.slot + 1) % self.most_slots.min(USUAL_SLOTS);
            return Ok(false);
        }

        let mut stalled = false;
        while let Some(oldest) = self.in_flight.front() {
            if !self.has_room() {
                stalled |= wait_until_signaled(gl, &oldest.fence)?;
            } else if oldest.fence.is_pending(gl) {
                break;
            }
            if let Some(landed) = self.in_flight.pop_front() {
                landed.fence.delete(gl);
            }
        }
        let is_free = |slot: &usize| self.in_flight.iter().all(|flight| flight.slot != *slot);
        self.slot = (0..self.most_slots).find(is_free).unwrap_or(0);
        self.needs_fence = true;
        Ok(stalled)
    }

    fn has_room(&self) -> bool {
        let count = self.in_flight.len();
        count < self.most_slots && (count < USUAL_SLOTS || self.bytes_in_flight() < MOST_BYTES_IN_FLIGHT)
    }

    pub fn frames_in_flight(&self) -> usize {
        self.in_flight.len()
    }

    fn bytes_in_flight(&self) -> usize {
        self.in_flight.iter().map(|flight| flight.bytes).sum()
    }

    /// Fences the current slot, which holds `bytes`, behind everything drawn so far.
    pub fn release(&mut self, gl: &Gl, bytes: usize) {
        if !std::mem::take(&mut self.needs_fence) {
            return;
        }
        match Fence::new(gl) {
            Some(fence) => self.in_flight.push_back(Flight { slot: self.slot, fence, bytes }),
            // SAFETY: takes no pointer. With no fence, only waiting keeps the slot safe.
            None => unsafe { gl.raw.finish() },
        }
    }

    pub fn destroy(self, gl: &Gl) {
        for flight in self.in_flight {
            flight.fence.delete(gl);
        }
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
