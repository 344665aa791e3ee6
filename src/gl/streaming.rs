//! Copies into mapped memory, which the CPU does not read again.

use super::stream::Texel;

/// Less than this may well stay in the CPU's cache, where a driver that runs on the CPU finds it.
const LEAST_STREAMED_BYTES: usize = 2 << 20;

/// Lends `work` a way to copy, for `bytes` in all. Where the CPU can, a large amount goes past its caches. That spares
/// reading each line before it is written, and leaves the caches to the poses.
pub(crate) fn with_copier<'a>(bytes: usize, work: impl FnOnce(&Copier<'a>)) {
    work(&Copier { streams: bytes >= LEAST_STREAMED_BYTES, targets: std::marker::PhantomData });
}

pub(crate) struct Copier<'a> {
    streams: bool,
    /// What it has written stays borrowed until it is dropped, on the same thread.
    targets: std::marker::PhantomData<*mut &'a mut [Texel]>,
}

impl<'a> Copier<'a> {
    #[inline]
    pub fn copy(&self, from: &[Texel], to: &'a mut [Texel]) {
        #[cfg(target_arch = "x86_64")]
        if self.streams && to.as_ptr().addr().is_multiple_of(size_of::<Texel>()) {
            use std::arch::x86_64::{_mm_loadu_ps, _mm_stream_ps};
            for (from, to) in from.iter().zip(to) {
                // SAFETY: both are four floats, `to` is aligned, and nothing can touch it before `drop` has fenced.
                unsafe { _mm_stream_ps(to.as_mut_ptr(), _mm_loadu_ps(from.as_ptr())) };
            }
            return;
        }
        to.copy_from_slice(from);
    }
}

impl Drop for Copier<'_> {
    fn drop(&mut self) {
        if self.streams {
            // SAFETY: every x86-64 has SSE.
            #[cfg(target_arch = "x86_64")]
            unsafe {
                std::arch::x86_64::_mm_sfence();
            }
        }
    }
}
