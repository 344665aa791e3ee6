//! One GL buffer that grows, shared out in ranges.

use crate::error::Result;
use crate::gl::{Buffer, Gl};
use range_alloc::RangeAllocator;
use std::ops::Range;

/// Ranges count in items of `ITEM` bytes.
#[derive(Default)]
pub(crate) struct Arena<const ITEM: usize>(Option<(Buffer, RangeAllocator<usize>)>);

impl<const ITEM: usize> Arena<ITEM> {
    /// The buffer changes when it grows.
    pub fn buffer(&self) -> Option<Buffer> {
        self.0.as_ref().map(|(buffer, _)| *buffer)
    }

    /// `None` if the buffer would have to grow past `budget` bytes.
    pub fn allocate(&mut self, gl: &Gl, count: usize, budget: usize) -> Result<Option<Range<usize>>> {
        loop {
            if let Some(range) = self.0.as_mut().and_then(|(_, free)| free.allocate_range(count).ok()) {
                return Ok(Some(range));
            }
            let old_size = self.0.as_ref().map_or(0, |(_, free)| free.initial_range().end);
            let size = (old_size + count.max(old_size / 2)).min(budget.min(i32::MAX as usize) / ITEM);
            if size <= old_size || size < count {
                return Ok(None);
            }
            let larger = gl.dynamic_buffer(size * ITEM)?;
            match &mut self.0 {
                Some((buffer, free)) => {
                    gl.copy_buffer(*buffer, larger, old_size * ITEM);
                    gl.delete_buffer(std::mem::replace(buffer, larger));
                    free.grow_to(size);
                }
                None => self.0 = Some((larger, RangeAllocator::new(0..size))),
            }
        }
    }

    pub fn free(&mut self, range: Range<usize>) {
        self.0.iter_mut().for_each(|(_, free)| free.free_range(range.clone()));
    }

    pub fn clear(&mut self, gl: &Gl) {
        self.0.take().inspect(|(buffer, _)| gl.delete_buffer(*buffer));
    }
}
