//! What an instance knows of its scene: its handle, the clock, and the frames that draw it.
//!
//! `advance` moves only the clock. Each instance catches up with it when it is next looked at, so a hidden instance costs
//! no time at all.

use slotmap::{DefaultKey, Key};
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

/// An instance in a [`Scene`](crate::Scene). It goes stale when the instance is despawned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InstanceId {
    pub(crate) key: DefaultKey,
    pub(crate) scene: u32,
}

impl InstanceId {
    /// What `rigl_instance_id()` gives in a shader. It is above 0, and no other live instance of the scene has it.
    pub fn number(self) -> u32 {
        self.key.data().as_ffi() as u32
    }
}

/// One frame of one renderer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct FrameId {
    /// Unique among all renderers.
    pub renderer: u64,
    /// Counts that renderer's frames, from 1.
    pub number: u64,
}

/// Seconds as `f64` bits. Only the scene writes them, under `&mut`; they are atomic so that instances can share them.
#[derive(Debug, Default)]
pub(crate) struct Clock {
    now: AtomicU64,
    last_step: AtomicU64,
    steps: AtomicU32,
}

impl Clock {
    #[inline]
    pub fn now(&self) -> f64 {
        f64::from_bits(self.now.load(Ordering::Relaxed))
    }

    #[inline]
    pub fn last_step(&self) -> f64 {
        f64::from_bits(self.last_step.load(Ordering::Relaxed))
    }

    /// Counts the calls of `advance`, even those by no time.
    #[inline]
    pub fn steps(&self) -> u32 {
        self.steps.load(Ordering::Relaxed)
    }

    pub fn count_step(&self) {
        self.steps.fetch_add(1, Ordering::Relaxed);
    }

    pub fn restart(&self) {
        self.now.store(0f64.to_bits(), Ordering::Relaxed);
    }

    pub fn advance(&self, seconds: f64) {
        self.last_step.store(seconds.to_bits(), Ordering::Relaxed);
        self.now.store((self.now() + seconds).to_bits(), Ordering::Relaxed);
    }
}
