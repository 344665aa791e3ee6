//! The scene's time.
//!
//! `advance` moves this one number. Each instance catches up with it when it is next looked at, so a
//! hidden instance costs no time at all.

use std::sync::atomic::{AtomicU64, Ordering};

/// Seconds as `f64` bits. Only the scene writes it, under `&mut`; it is atomic so that instances can share
/// it.
#[derive(Debug, Default)]
pub(crate) struct Clock(AtomicU64);

impl Clock {
    #[inline]
    pub fn now(&self) -> f64 {
        f64::from_bits(self.0.load(Ordering::Relaxed))
    }

    pub fn restart(&self) {
        self.0.store(0f64.to_bits(), Ordering::Relaxed);
    }

    pub fn advance(&self, seconds: f64) {
        self.0.store((self.now() + seconds).to_bits(), Ordering::Relaxed);
    }
}
