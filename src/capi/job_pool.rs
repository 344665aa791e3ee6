//! A host's threads.

use crate::pose::JobPool;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};

/// Takes work until none is left, and touches no GL.
pub type RiglJob = unsafe extern "C" fn(data: *mut c_void);

/// Calls `job(data)` on any number of threads at once, and returns when they all have returned. It cannot call rigl.
pub type RiglRunJob = Option<unsafe extern "C" fn(user: *mut c_void, job: RiglJob, data: *mut c_void)>;

pub(super) struct HostPool {
    pub run_job: unsafe extern "C" fn(*mut c_void, RiglJob, *mut c_void),
    pub user: *mut c_void,
}

// SAFETY: rigl calls a pool only within a call of the host, on that thread.
unsafe impl Send for HostPool {}
// SAFETY: likewise.
unsafe impl Sync for HostPool {}

/// What a job's `data` points to. A panic must not unwind through the host's threads.
struct Work<'a> {
    job: &'a (dyn Fn() + Sync),
    has_panicked: AtomicBool,
}

unsafe extern "C" fn do_work(data: *mut c_void) {
    // SAFETY: the host passes back the pointer from `run`, which is still waiting for it.
    let work = unsafe { &*data.cast::<Work>() };
    if catch_unwind(AssertUnwindSafe(work.job)).is_err() {
        work.has_panicked.store(true, Ordering::Relaxed);
    }
}

impl JobPool for HostPool {
    fn run(&self, job: &(dyn Fn() + Sync)) {
        let work = Work { job, has_panicked: AtomicBool::new(false) };
        // SAFETY: the host vouches for its callback, and `work` outlives the call.
        unsafe { (self.run_job)(self.user, do_work, (&raw const work).cast_mut().cast()) };
        assert!(!work.has_panicked.into_inner(), "a job panicked");
    }
}
