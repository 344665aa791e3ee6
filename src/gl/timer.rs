//! GPU time from timestamp queries, which leave the host's `GL_TIME_ELAPSED` free. Nothing waits for them.

use super::checks::created;
use super::context::Gl;
use crate::error::Result;
use glow::HasContext;
use std::collections::VecDeque;
use std::time::Duration;

/// The timestamps before and after one piece of a frame's work.
struct Interval {
    frame: u64,
    start: glow::Query,
    end: glow::Query,
}

#[derive(Default)]
pub(crate) struct Timer {
    /// Intervals that have not been read yet, oldest first.
    pending: VecDeque<Interval>,
    spare_queries: Vec<glow::Query>,
    latest_frame_time: Option<Duration>,
}

impl Timer {
    /// Runs `work`, and counts the GPU's time for it towards `frame`.
    pub fn measure<T>(&mut self, gl: &Gl, frame: u64, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let start = self.take_query(gl)?;
        let end = self.take_query(gl)?;
        self.pending.push_back(Interval { frame, start, end });

        record_timestamp(gl, start);
        let result = work();
        record_timestamp(gl, end);
        result
    }

    /// The summed time of the latest frame that the GPU has finished.
    pub fn collect(&mut self, gl: &Gl) -> Option<Duration> {
        let has_query_buffers = gl.capabilities.version >= (4, 4);
        if has_query_buffers && !self.pending.is_empty() {
            // With a buffer bound there, results would be written into it.
            gl.bind_buffer(glow::QUERY_BUFFER, None);
        }

        while let Some(oldest) = self.pending.front() {
            let count = self.pending.iter().take_while(|interval| interval.frame == oldest.frame).count();
            if !self.pending[count - 1].is_finished(gl) {
                break;
            }

            let mut nanoseconds = 0;
            for interval in self.pending.drain(..count) {
                nanoseconds += interval.nanoseconds(gl);
                self.spare_queries.extend([interval.start, interval.end]);
            }
            self.latest_frame_time = Some(Duration::from_nanos(nanoseconds));
        }
        self.latest_frame_time
    }

    pub fn destroy(self, gl: &Gl) {
        let pending_queries = self.pending.into_iter().flat_map(|interval| [interval.start, interval.end]);
        for query in pending_queries.chain(self.spare_queries) {
            // SAFETY: takes no pointer.
            unsafe { gl.raw.delete_query(query) };
        }
    }

    fn take_query(&mut self, gl: &Gl) -> Result<glow::Query> {
        match self.spare_queries.pop() {
            Some(query) => Ok(query),
            // SAFETY: takes no pointer.
            None => created(unsafe { gl.raw.create_query() }),
        }
    }
}

impl Interval {
    fn is_finished(&self, gl: &Gl) -> bool {
        read_query(gl, self.end, glow::QUERY_RESULT_AVAILABLE) != 0
    }

    fn nanoseconds(&self, gl: &Gl) -> u64 {
        let end = read_query(gl, self.end, glow::QUERY_RESULT);
        let start = read_query(gl, self.start, glow::QUERY_RESULT);
        end.saturating_sub(start)
    }
}

fn record_timestamp(gl: &Gl, query: glow::Query) {
    // SAFETY: takes no pointer.
    unsafe { gl.raw.query_counter(query, glow::TIMESTAMP) };
}

fn read_query(gl: &Gl, query: glow::Query, parameter: u32) -> u64 {
    // SAFETY: glow passes the address of its own integer, and `Timer::collect` has unbound any query buffer.
    unsafe { gl.raw.get_query_parameter_u64(query, parameter) }
}
