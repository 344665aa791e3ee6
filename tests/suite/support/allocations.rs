//! Counts each thread's heap use.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

thread_local! {
    pub static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    pub static LIVE_BYTES: Cell<isize> = const { Cell::new(0) };
}

// SAFETY: every call goes on to the system allocator unchanged, and counting allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        LIVE_BYTES.set(LIVE_BYTES.get() + layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        LIVE_BYTES.set(LIVE_BYTES.get() - layout.size() as isize);
        unsafe { System.dealloc(memory, layout) }
    }
}

/// The allocations of 50 frames that follow 50 like them.
pub fn in_steady_frames(mut frame: impl FnMut(usize)) -> usize {
    for index in 0..50 {
        frame(index);
    }

    let before = ALLOCATIONS.get();
    for index in 50..100 {
        frame(index);
    }
    ALLOCATIONS.get() - before
}
