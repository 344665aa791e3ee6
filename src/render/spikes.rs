//! Notices when a spike has left memory to give back. Within a steady load it is kept, so that frames allocate
//! nothing.

use crate::spare_memory::is_sparse;

/// The load must stay low for this many frames.
pub(super) const WINDOW_FRAMES: u64 = 240;

/// The memory for frames that upload less than this is not worth giving back.
const SMALL_FRAME_BYTES: usize = 256 << 10;

/// The most bytes that a frame has uploaded. Its working memory grows in step with those.
#[derive(Default)]
pub(super) struct SpikeWatch {
    in_window: usize,
    /// Since memory was last given back.
    ever: usize,
}

impl SpikeWatch {
    pub fn note_frame(&mut self, uploaded_bytes: usize) {
        self.in_window = self.in_window.max(uploaded_bytes);
        self.ever = self.ever.max(uploaded_bytes);
    }

    /// Starts the next window. Returns whether a spike has passed, so that its memory should go.
    pub fn end_window(&mut self) -> bool {
        let has_passed = self.ever > SMALL_FRAME_BYTES && is_sparse(self.in_window, self.ever);
        if has_passed {
            self.ever = self.in_window;
        }
        self.in_window = 0;
        has_passed
    }
}
