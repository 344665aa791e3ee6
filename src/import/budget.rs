//! Limits, checked before anything is allocated.

use crate::{Error, ErrorKind, Result};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The sizes past which a file is refused with [`ErrorKind::Limit`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// All bytes read and decoded: files, attributes, keys and pixels. 2 GiB by default.
    pub decoded_bytes: usize,
    /// An image's width and height. 16,384 by default.
    pub image_size: u32,
    /// Vertices, counting each use of a mesh. 20 million by default.
    pub vertices: usize,
    /// Indices, counting each use of a mesh. 120 million by default.
    pub indices: usize,
    /// Nodes, meshes, tracks and blend shapes together, counting each use. 2 million by default.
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
}

/// What is left of one limit.
pub(super) struct Allowance {
    name: &'static str,
    limit: usize,
    pub left: usize,
    progress: Option<LoadProgress>,
}

impl Allowance {
    /// Spends `count` items of `size` each.
    pub fn spend(&mut self, count: usize, size: usize) -> Result<()> {
        let Self { name, limit, left, progress } = self;
        *left = left.checked_sub(count.saturating_mul(size)).ok_or_else(|| {
            let needed = (*limit - *left).saturating_add(count.saturating_mul(size));
            Error::new(
                ErrorKind::Limit,
                format_args!("{needed} is past the limit of {limit} in `Limits::{name}`"),
            )
        })?;
        progress.as_ref().inspect(|progress| progress.0.store(*limit - *left, Ordering::Relaxed));
        Ok(())
    }
}

pub(super) struct Budget {
    pub bytes: Allowance,
    pub vertices: Allowance,
    pub indices: Allowance,
    pub objects: Allowance,
    pub image_size: u32,
}

impl Budget {
    pub fn new(super::LoadOptions { limits, progress, .. }: &super::LoadOptions) -> Self {
        let allow = |name, limit| Allowance { name, limit, left: limit, progress: None };
        Self {
            bytes: Allowance {
                progress: Some(progress.clone()),
                ..allow("decoded_bytes", limits.decoded_bytes)
            },
            vertices: allow("vertices", limits.vertices.min(u32::MAX as usize)),
            indices: allow("indices", limits.indices.min(u32::MAX as usize)),
            objects: allow("objects", limits.objects),
            image_size: limits.image_size,
        }
    }
}
