//! GPU time from timestamp queries, which leave the host's `GL_TIME_ELAPSED` free. Nothing waits for them.

use super::gl::{Gl, created};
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

pub(crate) struct Timer {
    /// The bits that a timestamp has, as a mask. A driver may have none.
    counter_mask: u64,
    /// Intervals that have not been read yet, oldest first.
    pending: VecDeque<Interval>,
    spare_queries: Vec<glow::Query>,
    latest_frame_time: Option<Duration>,
}

impl Timer {
    pub fn new(gl: &Gl) -> Self {
        let mut bits = 0;
        if let Some(get_integer) = gl.functions.get_query_integer {
            // SAFETY: this parameter has a single value.
            unsafe { get_integer(glow::TIMESTAMP, glow::QUERY_COUNTER_BITS, &mut bits) };
        }
        let counter_mask = !u64::MAX.unbounded_shl(bits as u32);
        Self { counter_mask, pending: VecDeque::new(), spare_queries: Vec::new(), latest_frame_time: None }
    }

    /// Runs `work`, and counts the GPU's time for it towards `frame`.
    pub fn measure<T>(&mut self, gl: &Gl, frame: u64, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.counter_mask == 0 {
            return work();
        }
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
        let has_query_buffers = gl.capabilities.profile.is_desktop_from((4, 4));
        if has_query_buffers && !self.pending.is_empty() {
            // With a buffer bound there, results would be written into it.
            gl.bind_buffer(glow::QUERY_BUFFER, None);
        }

        while let Some(oldest) = self.pending.front() {
            let count = self.pending.iter().take_while(|interval| interval.frame == oldest.frame).count();
            if !self.pending[count - 1].is_finished(gl) {
                break;
            }

            let mut nanoseconds = Some(0u64);
            for interval in self.pending.drain(..count) {
                let own = interval.nanoseconds(gl, self.counter_mask);
                nanoseconds = nanoseconds.zip(own).map(|(sum, own)| sum.saturating_add(own));
                self.spare_queries.extend([interval.start, interval.end]);
            }
            self.latest_frame_time = nanoseconds.map(Duration::from_nanos);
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

    /// `None` on a driver whose clock stands at 0, as on macOS.
    fn nanoseconds(&self, gl: &Gl, counter_mask: u64) -> Option<u64> {
        let end = read_query(gl, self.end, glow::QUERY_RESULT);
        let start = read_query(gl, self.start, glow::QUERY_RESULT);
        // A narrow counter wraps round, and a full one never does.
        let elapsed = if counter_mask == u64::MAX {
            end.saturating_sub(start)
        } else {
            end.wrapping_sub(start) & counter_mask
        };
        (start != 0 || end != 0).then_some(elapsed)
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
