//! GPU time from timestamp queries, which leave the host's `GL_TIME_ELAPSED` free. Nothing waits for them.

use super::{Gl, created};
use crate::Result;
use glow::HasContext;
use std::collections::VecDeque;
use std::time::Duration;

#[derive(Default)]
pub(crate) struct Timer {
    /// Stamps in flight with their frames: a start, an end, a start, and so on.
    pending: VecDeque<(u64, glow::Query)>,
    spare: Vec<glow::Query>,
    latest: Option<Duration>,
}

impl Timer {
    /// Brackets `work` with two stamps.
    pub fn measure<T>(&mut self, gl: &Gl, frame: u64, work: impl FnOnce() -> Result<T>) -> Result<T> {
        // SAFETY: takes no pointer.
        let mut query = || self.spare.pop().map_or_else(|| created(unsafe { gl.raw.create_query() }), Ok);
        let (start, end) = (query()?, query()?);
        self.pending.extend([(frame, start), (frame, end)]);
        // SAFETY: takes no pointer.
        let stamp = |query| unsafe { gl.raw.query_counter(query, glow::TIMESTAMP) };
        stamp(start);
        let result = work();
        stamp(end);
        result
    }

    /// The summed time of the latest frame that the GPU has finished.
    pub fn collect(&mut self, gl: &Gl) -> Option<Duration> {
        if gl.capabilities.version >= (4, 4) && !self.pending.is_empty() {
            // With a buffer bound there, results would be written into it.
            gl.bind_buffer(glow::QUERY_BUFFER, None);
        }
        while let Some(&(frame, _)) = self.pending.front() {
            let count = self.pending.iter().take_while(|stamp| stamp.0 == frame).count();
            // SAFETY: glow passes the address of its own integer, and no query buffer is bound.
            let read =
                |index: usize, name| unsafe { gl.raw.get_query_parameter_u64(self.pending[index].1, name) };
            if read(count - 1, glow::QUERY_RESULT_AVAILABLE) == 0 {
                break;
            }
            let span = |start: usize| {
                read(start + 1, glow::QUERY_RESULT).saturating_sub(read(start, glow::QUERY_RESULT))
            };
            self.latest = Some(Duration::from_nanos((0..count).step_by(2).map(span).sum()));
            self.spare.extend(self.pending.drain(..count).map(|stamp| stamp.1));
        }
        self.latest
    }

    pub fn destroy(self, gl: &Gl) {
        for query in self.pending.into_iter().map(|stamp| stamp.1).chain(self.spare) {
            // SAFETY: takes no pointer.
            unsafe { gl.raw.delete_query(query) };
        }
    }
}
