//! One GL buffer that grows, shared out in ranges.

use crate::error::Result;
use crate::gl::{Buffer, Gl};
use range_alloc::RangeAllocator;
use std::ops::Range;

/// Ranges count in items of `ITEM` bytes.
#[derive(Default)]
pub(crate) struct Arena<const ITEM: usize>(Option<Allocated>);

struct Allocated {
    buffer: Buffer,
    ranges: RangeAllocator<usize>,
}

impl<const ITEM: usize> Arena<ITEM> {
    /// The buffer changes when it grows.
    pub fn buffer(&self) -> Option<Buffer> {
        self.0.as_ref().map(|allocated| allocated.buffer)
    }

    /// How many items the buffer has room for.
    pub fn capacity(&self) -> usize {
        self.0.as_ref().map_or(0, |allocated| allocated.ranges.initial_range().end)
    }

    /// `None` if the buffer would have to grow past `budget` bytes.
    pub fn allocate(&mut self, gl: &Gl, count: usize, budget: usize) -> Result<Option<Range<usize>>> {
        loop {
            if let Some(allocated) = &mut self.0
                && let Ok(range) = allocated.ranges.allocate_range(count)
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
        match &mut self.0 {
            Some(Allocated { buffer, ranges }) => {
                gl.copy_buffer(*buffer, 0, larger, 0..old_size * ITEM);
                gl.delete_buffer(*buffer);
                *buffer = larger;
                ranges.grow_to(size);
            }
            None => self.0 = Some(Allocated { buffer: larger, ranges: RangeAllocator::new(0..size) }),
        }
        Ok(())
    }

    pub fn free(&mut self, range: Range<usize>) {
        if let Some(allocated) = &mut self.0 {
            allocated.ranges.free_range(range);
        }
    }

    pub fn clear(&mut self, gl: &Gl) {
        if let Some(allocated) = self.0.take() {
            gl.delete_buffer(allocated.buffer);
        }
    }
}
