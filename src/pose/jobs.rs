//! Posing on the host's threads. rigl starts none of its own.

use crate::render::Renderer;
use crate::scene::Instance;
use crate::visibility::Sighting;
use std::sync::Mutex;

/// Instances that one job poses one by one.
const JOB_SIZE: usize = 16;

/// A thread pool that a [`Renderer`] may pose crowds on.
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
            (1..rayon::current_num_threads()).for_each(|_| scope.spawn(|_| job()));
            job();
        });
    }
}

impl Renderer {
    /// Poses instances on `pool` from now on; `None` goes back to the calling thread.
    pub fn set_job_pool(&mut self, pool: Option<Box<dyn JobPool>>) {
        self.core.uploads.pool = pool;
    }
}

/// Does every job, on `pool` if there is more than one.
pub(crate) fn share<Job>(
    pool: Option<&dyn JobPool>,
    jobs: impl ExactSizeIterator<Item = Job> + Send,
    work: impl Fn(Job) + Sync,
) {
    let Some(pool) = pool.filter(|_| jobs.len() > 1) else { return jobs.for_each(work) };
    let jobs = Mutex::new(jobs);
    let work_through = || std::iter::from_fn(|| jobs.lock().ok()?.next()).for_each(&work);
    pool.run(&work_through);
    // Takes whatever a pool has left undone.
    work_through();
}

/// Works out and keeps the poses of some instances, which come in the order of their places.
pub(crate) fn pose_each(pool: Option<&dyn JobPool>, mut instances: &mut [Instance], wanted: &[Sighting]) {
    let mut taken = 0;
    let jobs = wanted.chunks(JOB_SIZE).map(|wanted| {
        let first = std::mem::replace(&mut taken, wanted[wanted.len() - 1].place as usize + 1);
        (wanted, first, instances.split_off_mut(..taken - first).unwrap_or_default())
    });
    share(pool, jobs, |(wanted, first, instances)| {
        wanted.iter().for_each(|sighting| _ = instances[sighting.place as usize - first].pose_now());
    });
}
