//! Gathers texels of varying sizes for one span of a stream. Their addresses are known before they are uploaded.

use crate::error::Result;
use crate::gl::{Gl, Span, Stream, Texel};

/// A segment of this size stays in the CPU's cache until it is copied.
const MOST_TEXELS: usize = 1 << 17;

#[derive(Default)]
pub(super) struct Segment {
    span: Option<Span>,
    pub texels: Vec<Texel>,
    /// What is left of the span, after `texels` and what has been promised.
    room: usize,
    start: u32,
    pub page: usize,
    /// Changes with the page and with the frame, since one draw reads only one page.
    pub serial: u32,
}

/// Where something was last written. Others on the same page share it.
#[derive(Clone, Copy, Default)]
pub(super) struct Written {
    serial: u32,
    texel: u32,
}

impl Segment {
    pub fn begin_frame(&mut self) {
        self.serial = self.serial.wrapping_add(1).max(1);
        self.abandon();
    }

    pub fn abandon(&mut self) {
        self.span = None;
        self.room = 0;
        self.texels.clear();
    }

    #[inline]
    pub fn has_room(&self, texels: usize) -> bool {
        self.room >= texels
    }

    /// Begins with room for at least `least` texels, and for `wanted` if that comes easily.
    pub fn open(&mut self, gl: &Gl, stream: &mut Stream, least: usize, wanted: usize) -> Result<()> {
        let span = stream.reserve_texels(gl, least, wanted.min(MOST_TEXELS))?;
        if span.page != self.page {
            self.page = span.page;
            self.serial = self.serial.wrapping_add(1).max(1);
        }
        self.span = Some(span);
        self.start = span.start as u32;
        self.room = span.count;
        Ok(())
    }

    /// The address that the next texel gets.
    #[inline]
    pub fn next_address(&self) -> u32 {
        self.start + self.texels.len() as u32
    }

    /// Texels that have been added, from an address on.
    #[inline]
    pub fn at(&mut self, address: u32) -> &mut [Texel] {
        &mut self.texels[(address - self.start) as usize..]
    }

    /// Keeps room for texels that are added later.
    #[inline]
    pub fn promise(&mut self, texels: usize) {
        self.room -= texels;
    }

    #[inline]
    pub fn push(&mut self, texels: &[Texel]) -> u32 {
        let address = self.next_address();
        self.room -= texels.len();
        self.texels.extend_from_slice(texels);
        address
    }

    /// The address of something that has been written to this page.
    #[inline]
    pub fn find(&self, written: &Written) -> Option<u32> {
        (written.serial == self.serial).then_some(written.texel)
    }

    /// The address of texels that are added only if this page lacks them.
    #[inline]
    pub fn share(&mut self, written: &mut Written, texels: &[Texel]) -> u32 {
        if self.find(written).is_none() {
            *written = Written { serial: self.serial, texel: self.push(texels) };
        }
        written.texel
    }

    /// Uploads what has been added. The stream must have handed out nothing since the segment was opened.
    pub fn close(&mut self, gl: &Gl, stream: &mut Stream) -> Result<()> {
        let Some(span) = self.span else { return Ok(()) };
        let used = stream.keep_only(span, self.texels.len());
        let outcome = stream.fill(gl, used, |texels| texels.copy_from_slice(&self.texels));
        self.abandon();
        outcome
    }
}
