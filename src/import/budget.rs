//! The options of a load, and the budget that counts it against its limits before anything is allocated.

use crate::error::{Error, ErrorKind, Result};
use crate::model::{BuildOptions, MemoryBudget};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Vertices and indices are numbered in 32 bits, whatever the limits allow.
const MAX_ELEMENTS: usize = u32::MAX as usize;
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
#[derive(Clone, Debug, Default)]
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
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            decoded_bytes: 2 << 30,
            image_size: 16_384,
            vertices: 20_000_000,
            indices: 120_000_000,
            objects: 2_000_000,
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
}

impl Budget {
    pub fn new(options: &LoadOptions) -> Self {
        let limits = &options.limits;
        let mut bytes = Allowance::new("decoded_bytes", limits.decoded_bytes);
        bytes.progress = Some(options.progress.clone());

        Self {
            bytes,
            vertices: Allowance::new("vertices", limits.vertices.min(MAX_ELEMENTS)),
            indices: Allowance::new("indices", limits.indices.min(MAX_ELEMENTS)),
            objects: Allowance::new("objects", limits.objects),
            image_size: limits.image_size,
        }
    }
}

/// One limit, and how much of it is spent.
pub(super) struct Allowance {
    /// The field of `Limits` that an error names.
    name: &'static str,
    limit: usize,
    spent: usize,
    progress: Option<LoadProgress>,
}

impl Allowance {
    fn new(name: &'static str, limit: usize) -> Self {
        Self { name, limit, spent: 0, progress: None }
    }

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
        self.check(bytes)
    }

    fn keep(&mut self, bytes: usize) -> Result<()> {
        self.spend(bytes)
    }
}
