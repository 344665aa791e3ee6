//! Finds out whether captures and dispatches have really run.
//!
//! The host's conditional rendering discards them, and GL has no query for it. So a marker is copied to a place that
//! the work overwrites, and copied back from there afterwards. Copies are never discarded. The result is read once
//! a fence has passed, so nothing waits.

use super::buffer::Buffer;
use super::fence::Fence;
use super::gl::Gl;
use crate::error::Result;
use std::collections::VecDeque;

/// A NaN that no arithmetic gives.
const MARKER: [u8; 4] = 0x7fed_cba9_u32.to_ne_bytes();

#[derive(Default)]
pub(crate) struct Receipts {
    marker: Option<Buffer>,
    /// Oldest first.
    pending: VecDeque<Pending>,
    spare_buffers: Vec<Buffer>,
}

struct Pending {
    number: u64,
    buffer: Buffer,
    fence: Option<Fence>,
}

/// What became of some work.
pub(crate) struct Receipt {
    /// As the caller numbered the work.
    pub number: u64,
    pub has_run: bool,
}

impl Receipts {
    /// Does `work`, which overwrites the start of `target` from byte `offset` on, and asks for a receipt.
    pub fn watch(
        &mut self,
        gl: &Gl,
        number: u64,
        target: Buffer,
        offset: usize,
        work: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let marker = match self.marker {
            Some(marker) => marker,
            None => *self.marker.insert(gl.static_buffer(&MARKER)?),
        };
        gl.copy_buffer(marker, 0, target, offset..offset + MARKER.len());
        work()?;

        let buffer = self.spare_buffers.pop().map_or_else(|| gl.dynamic_buffer(MARKER.len()), Ok)?;
        gl.copy_buffer(target, offset, buffer, 0..MARKER.len());
        self.pending.push_back(Pending { number, buffer, fence: Fence::new(gl) });
        Ok(())
    }

    /// The oldest receipt, if the GPU has got that far.
    pub fn next(&mut self, gl: &Gl) -> Option<Receipt> {
        let is_ready =
            |oldest: &mut Pending| !oldest.fence.as_ref().is_some_and(|fence| fence.is_pending(gl));
        let Pending { number, buffer, fence } = self.pending.pop_front_if(is_ready)?;
        if let Some(fence) = fence {
            fence.delete(gl);
        }
        self.spare_buffers.push(buffer);
        Some(Receipt { number, has_run: has_lost_marker(gl, buffer) })
    }

    pub fn destroy(self, gl: &Gl) {
        for Pending { buffer, fence, .. } in self.pending {
            gl.delete_buffer(buffer);
            if let Some(fence) = fence {
                fence.delete(gl);
            }
        }
        for buffer in self.spare_buffers.into_iter().chain(self.marker) {
            gl.delete_buffer(buffer);
        }
    }
}

fn has_lost_marker(gl: &Gl, buffer: Buffer) -> bool {
    let mut found = MARKER;
    gl.read_by_mapping(buffer, 0, &mut found).is_ok() && found != MARKER
}
