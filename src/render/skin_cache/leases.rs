//! Shares the skin cache's buffer out among instances.

use super::arena::Arena;
use super::vertex::VERTEX_BYTES;
use crate::error::Result;
use crate::gl::{Buffer, Gl, Receipt};
use crate::scene::{Instance, InstanceId};
use crate::spare_memory::{is_gone, is_sparse};
use foldhash::HashMap;
use std::ops::Range;
use std::sync::{Arc, Weak};

#[derive(Default)]
pub(crate) struct Leases {
    arena: Arena<VERTEX_BYTES>,
    by_instance: HashMap<InstanceId, Lease>,
    /// Counts this renderer's frames.
    frame: u64,
    /// Whether this frame has already evicted what it may.
    has_made_room: bool,
    /// The number of the fill that writes the vertices which are found stale now.
    pub next_fill: u64,
    /// The fills below this number have had their receipts.
    first_unconfirmed_fill: u64,
}

struct Lease {
    instance: Weak<()>,
    vertices: Range<usize>,
    /// `None` while the vertices hold nothing that can be trusted.
    shapes: Option<Shapes>,
    last_used: u64,
    /// The first fill that was to write `shapes`; `None` if nothing could discard the work.
    fill: Option<u64>,
    /// The last fill that was to write them. One that is discarded leaves its marker in a vertex.
    last_fill: u64,
}

/// What writes an instance's vertices.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Writer {
    Cpu,
    /// Its work may be discarded, so that it counts only once there is a receipt.
    Gpu,
}

/// The versions of the shapes that cached vertices hold.
#[derive(Clone, Copy, PartialEq)]
struct Shapes {
    current: u64,
    previous: u64,
}

/// An instance's place in the cache.
#[derive(Clone, Copy)]
pub(crate) struct Leased {
    pub first_vertex: usize,
    /// Whether the caller must write the vertices.
    pub is_stale: bool,
}

impl Leases {
    pub fn buffer(&self) -> Option<Buffer> {
        self.arena.buffer()
    }

    /// How many vertices the buffer has room for.
    pub fn capacity(&self) -> usize {
        self.arena.capacity()
    }

    /// Frees the vertices of instances that are gone.
    pub fn begin_frame(&mut self, gl: &Gl) {
        self.frame += 1;
        self.has_made_room = false;
        self.evict(|lease| is_gone(&lease.instance));
        if self.by_instance.is_empty() {
            self.arena.clear(gl);
        }
    }

    pub fn destroy(mut self, gl: &Gl) {
        self.arena.clear(gl);
    }

    /// After a failure, no lease can be trusted to have been written.
    pub fn invalidate(&mut self) {
        for lease in self.by_instance.values_mut() {
            lease.shapes = None;
        }
    }

    /// Takes note of what became of a fill. Returns whether that has made any vertices stale.
    pub fn confirm(&mut self, receipt: Receipt) -> bool {
        self.first_unconfirmed_fill = receipt.number + 1;
        if receipt.has_run {
            return false;
        }
        let was_written = |lease: &Lease| {
            lease.fill.is_some_and(|first| (first..=lease.last_fill).contains(&receipt.number))
        };
        for lease in self.by_instance.values_mut().filter(|lease| was_written(lease)) {
            lease.shapes = None;
        }
        true
    }

    /// Frees the buffer if little of it is leased. Those instances are skinned again.
    pub fn release_if_sparse(&mut self, gl: &Gl) {
        let leased = self.by_instance.values().map(|lease| lease.vertices.len()).sum();
        if is_sparse(leased, self.capacity()) {
            self.by_instance = HashMap::default();
            self.arena.clear(gl);
        }
    }

    pub fn first_vertex(&self, instance: &Instance) -> Option<u32> {
        Some(self.by_instance.get(&instance.id)?.vertices.start as u32)
    }

    /// Finds room for an instance within `budget` bytes.
    pub fn lease(
        &mut self,
        gl: &Gl,
        instance: &mut Instance,
        budget: usize,
        writer: Writer,
    ) -> Result<Option<Leased>> {
        let count = instance.model.vertex_count();
        let mut lease = match self.by_instance.remove(&instance.id) {
            Some(lease) if lease.vertices.len() == count => lease,
            outgrown => {
                if let Some(outgrown) = outgrown {
                    self.arena.free(outgrown.vertices);
                }
                let Some(vertices) = self.allocate(gl, count, budget)? else { return Ok(None) };
                Lease {
                    instance: Arc::downgrade(instance.liveness()),
                    vertices,
                    shapes: None,
                    last_used: 0,
                    fill: None,
                    last_fill: 0,
                }
            }
        };

        let current = instance.shape_version();
        let previous = instance.previous_frame().map_or(current, |snapshot| snapshot.shape_version);
        let shapes = Some(Shapes { current, previous });
        let has_changed = lease.shapes != shapes;
        // Within a frame, waiting for the receipt would stall the GPU, and filling again would undo the cache's use.
        let is_in_doubt = lease.last_used != self.frame && lease.fill >= Some(self.first_unconfirmed_fill);
        let leased = Leased { first_vertex: lease.vertices.start, is_stale: has_changed || is_in_doubt };
        if has_changed {
            let needs_receipt = writer == Writer::Gpu && gl.capabilities.profile.may_discard_work();
            lease.fill = needs_receipt.then_some(self.next_fill);
        }
        if leased.is_stale {
            lease.last_fill = self.next_fill;
        }
        lease.shapes = shapes;
        lease.last_used = self.frame;
        self.by_instance.insert(instance.id, lease);
        Ok(Some(leased))
    }

    fn allocate(&mut self, gl: &Gl, count: usize, budget: usize) -> Result<Option<Range<usize>>> {
        if count == 0 {
            return Ok(None);
        }
        let found = self.arena.allocate(gl, count, budget)?;
        if found.is_some() || self.has_made_room {
            return Ok(found);
        }

        // What the last frame used stays, or a crowd larger than the cache would only take turns in it.
        self.has_made_room = true;
        let frame = self.frame;
        self.evict(|lease| lease.last_used + 1 < frame);
        self.arena.allocate(gl, count, budget)
    }

    fn evict(&mut self, unwanted: impl Fn(&Lease) -> bool) {
        for (_, lease) in self.by_instance.extract_if(|_, lease| unwanted(lease)) {
            self.arena.free(lease.vertices);
        }
    }
}
