//! The skin cache: one buffer of vertices that were deformed beforehand, for the static program to draw.

use super::Core;
use super::frame::is_gone;
use crate::gl::{Buffer, Gl};
use crate::{Deformed, Instance, Result};
use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use glam::{Vec3, Vec4};
use range_alloc::RangeAllocator;
use std::ops::Range;
use std::sync::{Arc, Weak};

/// What `glsl/capture.vert` writes, in model space.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct CachedVertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub tangent: [f32; 4],
    /// The position one frame ago.
    pub previous: Vec3,
}

pub(super) const VERTEX_BYTES: usize = size_of::<CachedVertex>();

struct Entry {
    instance: Weak<()>,
    vertices: Range<usize>,
    /// The poses that the vertices hold: this frame's and the one before.
    versions: [u64; 2],
    last_frame: u64,
}

struct Store {
    buffer: Buffer,
    free: RangeAllocator<usize>,
}

#[derive(Default)]
pub(super) struct SkinCache {
    store: Option<Store>,
    /// By the address of each instance's liveness token.
    entries: HashMap<usize, Entry>,
    staging: Vec<CachedVertex>,
    earlier: Vec<Deformed>,
}

/// An instance's place in the cache.
struct Lease {
    first_vertex: usize,
    is_stale: bool,
}

impl SkinCache {
    pub fn buffer(&self) -> Option<Buffer> {
        self.store.as_ref().map(|store| store.buffer)
    }

    /// Frees the vertices of instances that are gone.
    pub fn sweep(&mut self, gl: &Gl) {
        self.evict(|entry| is_gone(&entry.instance));
        if self.entries.is_empty() {
            self.clear(gl);
        }
    }

    pub fn clear(&mut self, gl: &Gl) {
        self.entries.clear();
        self.store.take().inspect(|store| gl.delete_buffer(store.buffer));
    }

    fn evict(&mut self, unwanted: impl Fn(&Entry) -> bool) {
        if let Some(store) = &mut self.store {
            self.entries
                .extract_if(|_, entry| unwanted(entry))
                .for_each(|(_, entry)| store.free.free_range(entry.vertices));
        }
    }

    /// Finds room for an instance, whose vertices the caller must then write if they are stale.
    fn lease(&mut self, gl: &Gl, instance: &mut Instance, frame: u64) -> Result<Lease> {
        let count = instance.model.vertex_count();
        let versions =
            [instance.version, instance.previous().map_or(instance.version, |moment| moment.version)];
        let token = &instance.extras().alive;
        let key = Arc::as_ptr(token) as usize;
        if self.entries.get(&key).is_some_and(|entry| entry.vertices.len() != count) {
            self.evict(|entry| entry.instance.as_ptr() as usize == key);
        }
        let mut entry = match self.entries.remove(&key) {
            Some(entry) => entry,
            None => Entry {
                instance: Arc::downgrade(token),
                vertices: self.allocate(gl, count)?,
                versions: [0; 2],
                last_frame: 0,
            },
        };
        let lease = Lease { first_vertex: entry.vertices.start, is_stale: entry.versions != versions };
        (entry.versions, entry.last_frame) = (versions, frame);
        self.entries.insert(key, entry);
        Ok(lease)
    }

    fn allocate(&mut self, gl: &Gl, count: usize) -> Result<Range<usize>> {
        loop {
            if let Some(range) = self.store.as_mut().and_then(|store| store.free.allocate_range(count).ok()) {
                return Ok(range);
            }
            let old_size = self.store.as_ref().map_or(0, |store| store.free.initial_range().end);
            let size = old_size + count.max(old_size / 2);
            let buffer = gl.dynamic_buffer(size * VERTEX_BYTES)?;
            match &mut self.store {
                Some(store) => {
                    gl.copy_buffer(store.buffer, buffer, old_size * VERTEX_BYTES);
                    gl.delete_buffer(std::mem::replace(&mut store.buffer, buffer));
                    store.free.grow_to(size);
                }
                None => self.store = Some(Store { buffer, free: RangeAllocator::new(0..size) }),
            }
        }
    }
}

impl Core {
    /// Brings an instance's cached vertices up to date from the software deformer, and returns the first.
    pub(super) fn deform_on_cpu(&mut self, gl: &Gl, instance: &mut Instance) -> Result<Option<u32>> {
        if instance.model.vertex_count() == 0 {
            return Ok(None);
        }
        instance.deformed()?;
        let lease = self.cache.lease(gl, instance, self.frame)?;
        if let Some(buffer) = self.cache.buffer().filter(|_| lease.is_stale) {
            self.cache.staging.clear();
            self.cache.staging.extend(instance.deformed()?.iter().flat_map(interleave));
            if instance.previous().is_some() {
                instance.deform_into(1, &mut self.cache.earlier)?;
                let earlier = self.cache.earlier.iter().flat_map(|batch| &batch.positions);
                self.cache
                    .staging
                    .iter_mut()
                    .zip(earlier)
                    .for_each(|(vertex, &position)| vertex.previous = position);
            }
            gl.write_buffer(
                buffer,
                lease.first_vertex * VERTEX_BYTES,
                bytemuck::cast_slice(&self.cache.staging),
            );
            self.stats.skinned += 1;
        }
        Ok(Some(lease.first_vertex as u32))
    }
}

fn interleave(batch: &Deformed) -> impl Iterator<Item = CachedVertex> {
    batch.positions.iter().enumerate().map(|(vertex, &position)| CachedVertex {
        position,
        normal: batch.normals.get(vertex).copied().unwrap_or(Vec3::Z),
        tangent: batch.tangents.get(vertex).copied().unwrap_or(Vec4::W + Vec4::X).into(),
        previous: position,
    })
}
