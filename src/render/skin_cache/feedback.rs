//! Fills the skin cache by transform feedback: one capture for each batch, whatever the number of instances.
//!
//! A capture writes one instance after another with no gaps, while the cache keeps each instance's batches
//! together, wherever its lease is. So unless the two agree, the capture goes to a staging buffer, and is
//! copied from there.

use super::vertex::VERTEX_BYTES;
use crate::error::Result;
use crate::gl::{Buffer, Gl, IdleTarget, Receipts};
use crate::render::list::draw_list::{Drawn, cached_range};
use crate::render::submit::call_drawer::Traversal;
use crate::render::submit::submitter::Submitter;
use std::ops::Range;

#[derive(Default)]
pub(crate) struct Feedback {
    idle_target: Option<IdleTarget>,
    staging: Option<Staging>,
}

#[derive(Clone, Copy)]
struct Staging {
    buffer: Buffer,
    vertex_count: usize,
}

impl Feedback {
    /// A framebuffer to capture with, for calls that need none of the host's.
    pub fn idle_target(&mut self, gl: &Gl) -> Result<IdleTarget> {
        match self.idle_target {
            Some(target) => Ok(target),
            None => Ok(*self.idle_target.insert(gl.idle_target()?)),
        }
    }

    /// Runs the listed calls into `cache`. The first capture is `watched`, and stands for all.
    pub fn fill(
        &mut self,
        submitter: &mut Submitter,
        target: Option<IdleTarget>,
        cache: Buffer,
        watched: WatchedFill,
    ) -> Result<()> {
        let mut watched = Some(watched);
        let Submitter { gl, list, uploads, .. } = *submitter;
        for call in &list.calls {
            let instances = &list.instances[call.instances.clone()];
            let place = |drawn: &Drawn| cached_range(uploads, call, drawn);
            let runs = || instances.chunk_by(|a, b| place(a).end == place(b).start);
            let destination = |run: &[Drawn]| place(&run[0]).start..place(&run[run.len() - 1]).end;

            let is_staged = runs().count() > 1;
            let (buffer, vertices) = if is_staged {
                let vertex_count = instances.len() * place(&instances[0]).len();
                (self.staging(gl, vertex_count)?, 0..vertex_count)
            } else {
                (cache, destination(instances))
            };
            let first_vertex = vertices.start;
            let capture = || submitter.capture(call, target, buffer, vertices, Traversal::Vertices);
            match watched.take() {
                Some(watched) => watched.run(gl, buffer, first_vertex, capture)?,
                None => capture()?,
            }

            if is_staged {
                let mut first = 0;
                for vertices in runs().map(destination) {
                    gl.copy_buffer(buffer, first * VERTEX_BYTES, cache, bytes_of(&vertices));
                    first += vertices.len();
                }
            }
        }
        Ok(())
    }

    /// A buffer with room for at least `vertex_count` vertices.
    fn staging(&mut self, gl: &Gl, vertex_count: usize) -> Result<Buffer> {
        if let Some(staging) = self.staging.filter(|staging| staging.vertex_count >= vertex_count) {
            return Ok(staging.buffer);
        }
        self.release_staging(gl);
        let buffer = gl.dynamic_buffer(vertex_count * VERTEX_BYTES)?;
        self.staging = Some(Staging { buffer, vertex_count });
        Ok(buffer)
    }

    pub fn release_staging(&mut self, gl: &Gl) {
        if let Some(staging) = self.staging.take() {
            gl.delete_buffer(staging.buffer);
        }
    }

    pub fn destroy(mut self, gl: &Gl) {
        self.release_staging(gl);
        if let Some(target) = self.idle_target {
            gl.delete_idle_target(target);
        }
    }
}

fn bytes_of(vertices: &Range<usize>) -> Range<usize> {
    vertices.start * VERTEX_BYTES..vertices.end * VERTEX_BYTES
}

/// A fill of the skin cache that gets a receipt, if the context may discard it.
pub(crate) struct WatchedFill<'a> {
    pub receipts: &'a mut Receipts,
    pub number: u64,
}

impl WatchedFill<'_> {
    /// Does `work`, which writes this `vertex` of `buffer` among others.
    pub fn run(
        self,
        gl: &Gl,
        buffer: Buffer,
        vertex: usize,
        work: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        if !gl.capabilities.profile.may_discard_work() {
            return work();
        }
        self.receipts.watch(gl, self.number, buffer, vertex * VERTEX_BYTES, work)
    }
}
