//! The skin cache: one buffer of vertices that were deformed beforehand, for the static program to draw.

use super::arena::Arena;
use crate::error::Result;
use crate::gl::{Buffer, Gl};
use crate::render::frame::is_gone;
use crate::scene::Instance;
use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use glam::Vec3;
use std::ops::Range;
use std::sync::{Arc, Weak};

/// What `glsl/capture.vert` and `glsl/skin.comp` write, in model space.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct CachedVertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub tangent: [f32; 4],
    /// The position one frame ago.
    pub previous: Vec3,
}

pub(crate) const VERTEX_BYTES: usize = size_of::<CachedVertex>();

struct Entry {
    instance: Weak<()>,
    vertices: Range<usize>,
    /// The shapes that the vertices hold: this frame's and the one before.
    versions: [u64; 2],
    last_used: u64,
}

#[derive(Default)]
pub(crate) struct SkinCache {
    arena: Arena<VERTEX_BYTES>,
    /// By the address of each instance's liveness token.
    entries: HashMap<usize, Entry>,
    /// Counts this renderer's frames.
    frame: u64,
    has_made_room: bool,
}

/// An instance's place in the cache.
#[derive(Clone, Copy)]
pub(crate) struct Lease {
    pub first_vertex: u32,
    pub is_stale: bool,
}

impl SkinCache {
    pub fn buffer(&self) -> Option<Buffer> {
        self.arena.buffer()
    }

    /// Frees the vertices of instances that are gone.
    pub fn begin_frame(&mut self, gl: &Gl) {
        (self.frame, self.has_made_room) = (self.frame + 1, false);
        self.evict(|entry| is_gone(&entry.instance));
        if self.entries.is_empty() {
            self.arena.clear(gl);
        }
    }

    pub fn clear(&mut self, gl: &Gl) {
        self.entries.clear();
        self.arena.clear(gl);
    }

    /// After a failure, no lease can be trusted to have been written.
    pub fn invalidate(&mut self) {
        self.entries.values_mut().for_each(|entry| entry.versions = [0; 2]);
    }

    fn evict(&mut self, unwanted: impl Fn(&Entry) -> bool) {
        self.entries
            .extract_if(|_, entry| unwanted(entry))
            .for_each(|(_, entry)| self.arena.free(entry.vertices));
    }

    /// Finds room for an instance within `budget` bytes. The caller must write the vertices if they are
    /// stale.
    pub fn lease(&mut self, gl: &Gl, instance: &mut Instance, budget: usize) -> Result<Option<Lease>> {
        let (count, version) = (instance.model.vertex_count(), instance.shape_version());
        let versions = [version, instance.previous().map_or(version, |moment| moment.shape_version)];
        let token = &instance.extras().alive;
        let key = Arc::as_ptr(token) as usize;
        let mut entry = match self.entries.remove(&key) {
            Some(entry) if entry.vertices.len() == count => entry,
            outgrown => {
                outgrown.into_iter().for_each(|entry| self.arena.free(entry.vertices));
                let Some(vertices) = self.allocate(gl, count, budget)? else { return Ok(None) };
                Entry { instance: Arc::downgrade(token), vertices, versions: [0; 2], last_used: 0 }
            }
        };
        let lease = Lease { first_vertex: entry.vertices.start as u32, is_stale: entry.versions != versions };
        (entry.versions, entry.last_used) = (versions, self.frame);
        self.entries.insert(key, entry);
        Ok(Some(lease))
    }

    fn allocate(&mut self, gl: &Gl, count: usize, budget: usize) -> Result<Option<Range<usize>>> {
        let found = if count == 0 { None } else { self.arena.allocate(gl, count, budget)? };
        if count == 0 || found.is_some() || std::mem::replace(&mut self.has_made_room, true) {
            return Ok(found);
        }
        // What the last frame used stays, or a crowd larger than the cache would only take turns in it.
        let frame = self.frame;
        self.evict(|entry| entry.last_used + 1 < frame);
        self.arena.allocate(gl, count, budget)
    }
}
