//! A fill of the skin cache that gets a receipt.

use super::vertex::VERTEX_BYTES;
use crate::error::Result;
use crate::gl::{Buffer, Gl, Receipts};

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
        self.receipts.watch(gl, self.number, buffer, vertex * VERTEX_BYTES, work)
    }
}
