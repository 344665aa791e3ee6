//! Work on the host's threads. rigl starts none of its own.

use std::sync::Mutex;

/// A thread pool that a [`Renderer`](crate::Renderer) may pose crowds on, and a [load](crate::LoadOptions::job_pool) decode images.
pub trait JobPool {
    /// Calls `job` on any number of threads at once, and returns when they all have returned. Each call
    /// takes work until none is left, and touches no GL.
    fn run(&self, job: &(dyn Fn() + Sync));
}

/// Rayon's current pool.
#[cfg(feature = "rayon")]
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct RayonPool;

#[cfg(feature = "rayon")]
impl JobPool for RayonPool {
    fn run(&self, job: &(dyn Fn() + Sync)) {
        // The calling thread works too, instead of sleeping.
        rayon::in_place_scope(|scope| {
            for _ in 1..rayon::current_num_threads() {
                scope.spawn(|_| job());
            }
            job();
        });
    }
}

/// Does `work` on each of the `count` jobs that `next_job` hands out, on `pool` if there is more than one.
pub(crate) fn run_jobs<Job>(
    pool: Option<&dyn JobPool>,
    count: usize,
    next_job: impl FnMut() -> Option<Job> + Send,
    work: impl Fn(Job) + Sync,
) {
    let next_job = Mutex::new(next_job);
    // The lock is held only while a job is taken. It is poisoned only if that panicked.
    let take_job = || next_job.lock().ok()?();
    let work_through = || {
        while let Some(job) = take_job() {
            work(job);
        }
    };

    if let Some(pool) = pool.filter(|_| count > 1) {
        pool.run(&work_through);
    }
    // Takes whatever a pool has left undone.
    work_through();
}
