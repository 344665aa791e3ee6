//! One GL buffer that grows, shared out in ranges.

use super::ranges::FreeRanges;
use crate::error::Result;
use crate::gl::{Buffer, Gl};
use std::ops::Range;

/// Ranges count in items of `ITEM` bytes.
#[derive(Default)]
pub(crate) struct Arena<const ITEM: usize>(Option<Allocated>);

struct Allocated {
    buffer: Buffer,
    size: usize,
    free: FreeRanges,
}

impl<const ITEM: usize> Arena<ITEM> {
    /// The buffer changes when it grows.
    pub fn buffer(&self) -> Option<Buffer> {
        self.0.as_ref().map(|allocated| allocated.buffer)
    }

    /// How many items the buffer has room for.
    pub fn capacity(&self) -> usize {
        self.0.as_ref().map_or(0, |allocated| allocated.size)
    }

    /// `None` if the buffer would have to grow past `budget` bytes.
    pub fn allocate(&mut self, gl: &Gl, count: usize, budget: usize) -> Result<Option<Range<usize>>> {
        loop {
            if let Some(allocated) = &mut self.0
                && let Some(range) = allocated.free.take(count)
            {
                return Ok(Some(range));
            }
            let old_size = self.capacity();
            let largest_size = budget.min(i32::MAX as usize) / ITEM;
            let size = (old_size + count.max(old_size / 2)).min(largest_size);
            if size <= old_size || size < count {
                return Ok(None);
            }
            self.grow(gl, old_size, size)?;
        }
    }

    fn grow(&mut self, gl: &Gl, old_size: usize, size: usize) -> Result<()> {
        let larger = gl.dynamic_buffer(size * ITEM)?;
        let mut free = FreeRanges::default();
        if let Some(old) = self.0.take() {
            gl.copy_buffer(old.buffer, 0, larger, 0..old_size * ITEM);
            gl.delete_buffer(old.buffer);
            free = old.free;
        }
        free.give(old_size..size);
        self.0 = Some(Allocated { buffer: larger, size, free });
        Ok(())
    }

    pub fn free(&mut self, range: Range<usize>) {
        if let Some(allocated) = &mut self.0 {
            allocated.free.give(range);
        }
    }

    pub fn clear(&mut self, gl: &Gl) {
        if let Some(allocated) = self.0.take() {
            gl.delete_buffer(allocated.buffer);
        }
    }
}
