//! The options of a load, its limits and its progress.

use crate::model::BuildOptions;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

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

    pub(super) fn set_bytes(&self, bytes: usize) {
        self.0.store(bytes, Ordering::Relaxed);
    }
}
