//! Posing on the host's threads. rigl starts none of its own.

use super::Renderer;

/// A thread pool that a [`Renderer`] may pose crowds on.
pub trait JobPool {
    /// Calls `job` on any number of threads at once, and returns when they all have returned. Each call
    /// takes work until none is left, and touches no GL.
    fn run(&self, job: &(dyn Fn() + Sync));
}

/// Rayon's current pool.
#[cfg(feature = "rayon")]
#[derive(Clone, Copy, Debug, Default)]
pub struct RayonPool;

#[cfg(feature = "rayon")]
impl JobPool for RayonPool {
    fn run(&self, job: &(dyn Fn() + Sync)) {
        // The calling thread works too, instead of sleeping.
        rayon::in_place_scope(|scope| {
            (1..rayon::current_num_threads()).for_each(|_| scope.spawn(|_| job()));
            job();
        });
    }
}

impl Renderer {
    /// Poses one-clip crowds on `pool` from now on; `None` goes back to the calling thread.
    pub fn set_job_pool(&mut self, pool: Option<Box<dyn JobPool>>) {
        self.core.uploads.pool = pool;
    }
}
