//! Hands out room for a frame's data, in pages that fit the driver's limits.

use super::page::{Page, ROW_TEXELS, StreamKind, TEXEL_BYTES, Texel};
use super::ring::{Ring, UploadMode};
use crate::error::{Error, ErrorKind, Result};
use crate::gl::capabilities::Capabilities;
use crate::gl::context::Gl;
use crate::gl::objects::buffer::Buffer;
use crate::gl::objects::texture::TextureObject;
use std::ops::Range;

/// No page exceeds 1 GiB, which keeps byte offsets within `i32`.
const MAX_PAGE_TEXELS: usize = 1 << 26;

/// softpipe (Mesa 22.3) reports 65,536 texels for a texture buffer, but wraps round after this many
/// `RGBA32F` texels.
const SOFTPIPE_BUFFER_TEXELS: usize = 32_768;

/// Room for `count` items in one page, from texel `start`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub page: usize,
    pub start: usize,
    pub count: usize,
    texel_count: usize,
}

impl Span {
    /// The first `texels` of the span and the rest, to be filled apart.
    pub fn split_at(self, texels: usize) -> (Self, Self) {
        let rest = Self { start: self.start + texels, texel_count: self.texel_count - texels, ..self };
        (Self { texel_count: texels, ..self }, rest)
    }

    fn texels(self) -> Range<usize> {
        self.start..self.start + self.texel_count
    }
}

pub(crate) struct Stream {
    kind: StreamKind,
    mode: UploadMode,
    /// The texels in the largest page.
    pub limit: usize,
    /// The pages of each ring slot.
    slots: Vec<Vec<Page>>,
    /// The ring slot of this frame.
    slot: usize,
    /// The page of that slot that is being filled.
    page: usize,
    texels_this_frame: usize,
    texels_last_frame: usize,
    /// Holds a span on its way to a buffer that is not mapped.
    staging: Vec<Texel>,
}

impl Stream {
    pub fn new(gl: &Gl, kind: StreamKind, mut mode: UploadMode) -> Self {
        // softpipe caches a buffer texture's texels until the buffer is unmapped, which a persistent one never is.
        if mode == UploadMode::Persistent
            && kind == StreamKind::TextureBuffer
            && gl.capabilities.is_softpipe()
        {
            mode = UploadMode::Ring;
        }
        Self {
            kind,
            mode,
            limit: page_limit(&gl.capabilities, kind),
            slots: Vec::new(),
            slot: 0,
            page: 0,
            texels_this_frame: 0,
            texels_last_frame: 0,
            staging: Vec::new(),
        }
    }

    /// Starts over in the ring's current slot.
    pub fn begin_frame(&mut self, ring: &Ring) {
        self.slot = ring.slot;
        if self.slots.len() <= self.slot {
            self.slots.resize_with(self.slot + 1, Vec::new);
        }

        self.page = 0;
        for page in &mut self.slots[self.slot] {
            page.used = 0;
        }

        self.texels_last_frame = self.texels_this_frame;
        self.texels_this_frame = 0;
    }

    pub fn bytes_written(&self) -> usize {
        self.texels_this_frame * TEXEL_BYTES
    }

    /// Finds room for as many as possible, and at least one, of `count` items of `item_texels` each.
    pub fn reserve(&mut self, gl: &Gl, count: usize, item_texels: usize) -> Result<Span> {
        let limit = self.limit;
        if item_texels > limit {
            let cause = format!("one instance needs {item_texels} texels, and the driver's limit is {limit}");
            return Err(Error::new(ErrorKind::Limit, cause));
        }

        let count = count.min(limit / item_texels);
        let texel_count = count * item_texels;
        self.make_room(gl, texel_count)?;

        let page = &mut self.slots[self.slot][self.page];
        let span = Span { page: self.page, start: page.used, count, texel_count };
        page.used += texel_count;
        self.texels_this_frame += texel_count;
        Ok(span)
    }

    /// Lets `write` fill a span. It must write every texel that is later drawn, and read none.
    pub fn fill(&mut self, gl: &Gl, span: Span, write: impl FnOnce(&mut [Texel])) -> Result<()> {
        let page = &self.slots[self.slot][span.page];
        gl.edit_buffer(page.buffer);

        // SAFETY: `reserve` keeps spans within the page, and the ring's fence or the orphaning shows
        // that the GPU no longer reads it.
        let mapping = unsafe { page.map(gl, self.mode, span.texels()) };
        if let Some(first_texel) = mapping {
            // SAFETY: `reserve` keeps spans apart, and a mapping is aligned for floats at any texel.
            let mapped = unsafe { std::slice::from_raw_parts_mut(first_texel.as_ptr(), span.texel_count) };
            write(mapped);
            page.unmap(gl)?;
        } else {
            if self.staging.len() < span.texel_count {
                self.staging.resize(span.texel_count, Texel::default());
            }
            let staged = &mut self.staging[..span.texel_count];
            write(staged);
            if page.skips_buffer {
                page.copy_to_texture(gl, span.texels(), Some(staged));
                return Ok(());
            }
            gl.write_buffer(page.buffer, span.start * TEXEL_BYTES, bytemuck::cast_slice(staged));
        }

        if self.kind == StreamKind::Texture2d {
            page.copy_to_texture(gl, span.texels(), None);
        }
        Ok(())
    }

    pub fn buffer(&self, page: usize) -> Buffer {
        self.slots[self.slot][page].buffer
    }

    pub fn texture(&self, page: usize) -> Option<TextureObject> {
        self.slots[self.slot][page].texture
    }

    /// Frees every page, between frames. GL keeps those that the GPU still reads until it has done.
    pub fn release_pages(&mut self, gl: &Gl) {
        for page in self.slots.drain(..).flatten() {
            page.destroy(gl);
        }
        self.staging = Vec::new();
    }

    fn current_page(&self) -> Option<&Page> {
        self.slots[self.slot].get(self.page)
    }

    /// Sees to it that the current page has `texels` free, by going on to the next page if need be.
    fn make_room(&mut self, gl: &Gl, texels: usize) -> Result<()> {
        if let Some(page) = self.current_page()
            && page.used > 0
        {
            if page.free_texels() >= texels {
                return Ok(());
            }
            self.page += 1;
        }
        self.start_page(gl, texels)
    }

    /// Readies the current page for its first span of the frame, which has `texels`.
    fn start_page(&mut self, gl: &Gl, texels: usize) -> Result<()> {
        // Sized for all that the last frame wrote, so that a steady frame needs one page.
        let still_to_come = self.texels_last_frame.saturating_sub(self.texels_this_frame);
        let expected = texels.max(still_to_come).min(self.limit);

        if let Some(page) = self.current_page()
            && page.capacity >= expected
        {
            if self.mode == UploadMode::Orphan {
                page.allocate(gl);
            }
            return Ok(());
        }

        let with_headroom = expected + expected / 4;
        let capacity = with_headroom.max(self.texels_this_frame).next_multiple_of(ROW_TEXELS).min(self.limit);
        let page = Page::new(gl, self.kind, self.mode, capacity)?;

        let pages = &mut self.slots[self.slot];
        if self.page < pages.len() {
            let outgrown = std::mem::replace(&mut pages[self.page], page);
            outgrown.destroy(gl);
        } else {
            pages.push(page);
        }
        Ok(())
    }
}

/// The most texels that a page can have on this driver, in whole rows.
fn page_limit(capabilities: &Capabilities, kind: StreamKind) -> usize {
    let driver_limit = match kind {
        StreamKind::TextureBuffer if capabilities.is_softpipe() => SOFTPIPE_BUFFER_TEXELS,
        StreamKind::TextureBuffer => capabilities.texture_buffer_texels,
        StreamKind::Texture2d => capabilities.texture_size * ROW_TEXELS,
        StreamKind::Attribute => MAX_PAGE_TEXELS,
    };
    let rows = driver_limit.min(MAX_PAGE_TEXELS) / ROW_TEXELS;
    rows * ROW_TEXELS
}
