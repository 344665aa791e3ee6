//! The options of a load, and the budget that counts it against its limits before anything is allocated.

use crate::error::{Error, ErrorKind, Result};
use crate::model::{BuildOptions, MemoryBudget};
use crate::pose::JobPool;
use foldhash::HashSet;
use std::hash::BuildHasher;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

/// Vertices and indices are numbered in 32 bits, whatever the limits allow.
const MAX_ELEMENTS: usize = u32::MAX as usize;
/// The steps of work that go with one of each thing that is counted.
const STEPS_PER_BYTE: u64 = 1;
const STEPS_PER_VERTEX: u64 = 20;
const STEPS_PER_INDEX: u64 = 10;
const STEPS_PER_OBJECT: u64 = 800;
const MEGABYTE: u64 = 1 << 20;
/// The memory of one joint: its name and rest transform, its bone, and what is worked out from them.
pub(super) const BYTES_PER_JOINT: usize = 1024;
/// The memory of a blend shape beside its name and its offsets.
pub(super) const BYTES_PER_CHANNEL: usize = 256;
/// The memory of a track beside its keys.
pub(super) const BYTES_PER_TRACK: usize = 512;
/// The memory of one value of a track until its clip is baked, with its time and a copy of that.
pub(super) const BYTES_PER_TRACK_VALUE: usize = 24;
/// The memory of a material beside its name.
pub(super) const BYTES_PER_MATERIAL: usize = 1024;
/// The memory of a polygon's corner while its mesh is split into triangles and vertices.
pub(super) const WORKING_BYTES_PER_CORNER: usize = 160;

/// How a model is read.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct LoadOptions {
    /// A wider folder under which the files that a model names may lie. By default they must be under
    /// the model's own folder.
    pub root: Option<PathBuf>,
    /// The sizes past which a file is refused.
    pub limits: Limits,
    /// How meshes become batches.
    pub build: BuildOptions,
    /// Keep a clone of this to watch the load.
    pub progress: LoadProgress,
    /// Loads a model [without its meshes](crate::Model::without_meshes), for a server, and reads no image.
    pub without_meshes: bool,
    /// Threads that the images of a glTF file are decoded on.
    pub job_pool: Option<Arc<dyn JobPool + Send + Sync>>,
}

impl std::fmt::Debug for LoadOptions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LoadOptions")
            .field("root", &self.root)
            .field("limits", &self.limits)
            .field("build", &self.build)
            .finish_non_exhaustive()
    }
}

/// The sizes past which a file is refused with [`ErrorKind::Limit`](crate::error::ErrorKind::Limit).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// The memory that a load may take at its peak: files, and all that they are decoded and built into. 2 GiB
    /// by default.
    pub decoded_bytes: usize,
    /// An image's width and height. 16,384 by default.
    pub image_size: u32,
    /// Vertices, counting each use of a mesh. 20 million by default.
    pub vertices: usize,
    /// Indices, counting each use of a mesh. 120 million by default.
    pub indices: usize,
    /// Nodes, meshes, tracks and blend shapes together, counting each use, and the elements of glTF accessors that
    /// the file does not store. 2 million by default.
    pub objects: usize,
    /// The work that a load may do for each megabyte that it reads, and for a smaller file, in steps of roughly a nanosecond.
    /// They are counted and not timed, so every machine refuses the same files. 3 billion by default.
    pub steps_per_megabyte: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            decoded_bytes: 2 << 30,
            image_size: 16_384,
            vertices: 20_000_000,
            indices: 120_000_000,
            objects: 2_000_000,
            steps_per_megabyte: 3_000_000_000,
        }
    }
}

/// How far a load has come, for another thread to show. Clones share one count.
#[derive(Clone, Debug, Default)]
pub struct LoadProgress(Arc<AtomicUsize>);

impl LoadProgress {
    /// The bytes read and decoded so far. The total is not known beforehand.
    pub fn bytes(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }

    fn set_bytes(&self, bytes: usize) {
        self.0.store(bytes, Ordering::Relaxed);
    }
}

/// What a load may still use of each limit.
pub(super) struct Budget {
    pub bytes: Allowance,
    pub vertices: Allowance,
    pub indices: Allowance,
    pub objects: Allowance,
    /// The largest width or height of any one image.
    pub image_size: u32,
    pub work: Arc<Work>,
    /// The hash of each file that has been read.
    files: HashSet<u64>,
}

impl Budget {
    pub fn new(options: &LoadOptions) -> Self {
        let limits = &options.limits;
        let work = Arc::new(Work { steps_per_megabyte: limits.steps_per_megabyte, ..Work::default() });
        let allowance = |name, limit, steps_each| Allowance {
            name,
            limit,
            spent: 0,
            work: work.clone(),
            steps_each,
            progress: None,
        };
        let bytes = allowance("decoded_bytes", limits.decoded_bytes, STEPS_PER_BYTE);
        Self {
            bytes: Allowance { progress: Some(options.progress.clone()), ..bytes },
            vertices: allowance("vertices", limits.vertices.min(MAX_ELEMENTS), STEPS_PER_VERTEX),
            indices: allowance("indices", limits.indices.min(MAX_ELEMENTS), STEPS_PER_INDEX),
            objects: allowance("objects", limits.objects, STEPS_PER_OBJECT),
            image_size: limits.image_size,
            files: HashSet::default(),
            work,
        }
    }

    /// Allows more work for a file, unless it has been read before.
    pub fn note_file(&mut self, bytes: &[u8]) {
        let ends = [&bytes[..bytes.len().min(1 << 12)], &bytes[bytes.len().saturating_sub(1 << 12)..]];
        if self.files.insert(self.files.hasher().hash_one((bytes.len(), ends))) {
            self.work.bytes_read.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        }
    }
}

/// The work of a load so far. All that is spent of the other limits adds to it.
#[derive(Default)]
pub(super) struct Work {
    steps_per_megabyte: u64,
    bytes_read: AtomicU64,
    steps: AtomicU64,
}

impl Work {
    pub fn spend(&self, steps: u64) -> Result<()> {
        let bytes_read = self.bytes_read.load(Ordering::Relaxed);
        let limit =
            (self.steps_per_megabyte as f64 * bytes_read.max(MEGABYTE) as f64 / MEGABYTE as f64) as u64;
        let total = self.steps.fetch_add(steps, Ordering::Relaxed).saturating_add(steps);
        if total > limit {
            let cause = format!(
                "{bytes_read} bytes ask for more than {limit} steps of work, the limit in `Limits::steps_per_megabyte`"
            );
            return Err(Error::new(ErrorKind::Limit, cause));
        }
        Ok(())
    }
}

/// One limit, and how much of it is spent.
pub(super) struct Allowance {
    /// The field of `Limits` that an error names.
    name: &'static str,
    limit: usize,
    spent: usize,
    work: Arc<Work>,
    steps_each: u64,
    progress: Option<LoadProgress>,
}

impl Allowance {
    pub fn remaining(&self) -> usize {
        self.limit - self.spent
    }

    /// Fails if less than `amount` remains. Working memory is checked, and not spent, since it comes back.
    pub fn check(&self, amount: usize) -> Result<()> {
        if amount > self.remaining() {
            let needed = self.spent.saturating_add(amount);
            let cause = format!("{needed} is past the limit of {} in `Limits::{}`", self.limit, self.name);
            return Err(Error::new(ErrorKind::Limit, cause));
        }
        Ok(())
    }

    /// Spends `amount`. If less remains, fails and spends nothing.
    pub fn spend(&mut self, amount: usize) -> Result<()> {
        self.check(amount)?;
        self.work.spend(self.steps_each.saturating_mul(amount as u64))?;
        self.spent += amount;
        if let Some(progress) = &self.progress {
            progress.set_bytes(self.spent);
        }
        Ok(())
    }

    /// Spends `count` items of `size` each. The product may be too large for a `usize`.
    pub fn spend_each(&mut self, count: usize, size: usize) -> Result<()> {
        self.spend(count.saturating_mul(size))
    }
}

impl MemoryBudget for Allowance {
    fn borrow(&self, bytes: usize) -> Result<()> {
        self.check(bytes)?;
        self.work(self.steps_each.saturating_mul(bytes as u64))
    }

    fn work(&self, steps: u64) -> Result<()> {
        self.work.spend(steps)
    }

    fn keep(&mut self, bytes: usize) -> Result<()> {
        self.spend(bytes)
    }
}
