//! Hands out room for a frame's data, in pages that fit the driver's limits.

use super::buffer::{Buffer, EDIT_TARGET};
use super::capabilities::Capabilities;
use super::gl::{Gl, buffer_size};
use super::ring::{Ring, UploadMode};
use super::texture::TextureObject;
use crate::error::{Error, ErrorKind, Result};
use glow::{HasContext, PixelUnpackData};
use std::ops::Range;
use std::ptr::NonNull;

/// No page exceeds 1 GiB, which keeps byte offsets within `i32`.
const MAX_PAGE_TEXELS: usize = 1 << 26;
/// softpipe (Mesa 22.3) reports 65,536 texels for a texture buffer, but wraps round after this many
/// `RGBA32F` texels.
const SOFTPIPE_BUFFER_TEXELS: usize = 32_768;
const TEXEL_BYTES: usize = size_of::<Texel>();
/// The width of a 2D page, as in `stream_texture.glsl`. Pages of every kind hold whole rows.
const ROW_TEXELS: usize = super::texture::TEXEL_ROW;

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
    /// How many of this frame's texels have been sealed.
    sealed_texels: usize,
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
            sealed_texels: 0,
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
        (self.texels_this_frame, self.sealed_texels) = (0, 0);
    }

    pub fn bytes_written(&self) -> usize {
        self.texels_this_frame * TEXEL_BYTES
    }

    /// The memory of this frame's slot.
    pub fn bytes_held(&self) -> usize {
        self.slots.get(self.slot).into_iter().flatten().map(|page| page.capacity * TEXEL_BYTES).sum()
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

    /// Finds room for at least `least` single texels, and for up to `wanted` if the current page has it.
    pub fn reserve_texels(&mut self, gl: &Gl, least: usize, wanted: usize) -> Result<Span> {
        let free = self.current_page().filter(|page| page.used > 0).map_or(0, Page::free_texels);
        let count = if free >= least { free.min(wanted) } else { wanted.min(self.limit) };
        let span = self.reserve(gl, 1, count.max(least))?;
        Ok(Span { count: span.texel_count, ..span })
    }

    /// Gives back all but the first `texels` of the span that was last reserved.
    pub fn keep_only(&mut self, span: Span, texels: usize) -> Span {
        let (kept, spare) = span.split_at(texels);
        self.slots[self.slot][span.page].used -= spare.texel_count;
        self.texels_this_frame -= spare.texel_count;
        kept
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

    /// Announces draws. A tiled GPU would have to copy a texture that is rewritten after those, so later spans go to another.
    pub fn seal(&mut self) {
        if self.kind == StreamKind::Texture2d
            && let Some(page) = self.slots.get_mut(self.slot).and_then(|pages| pages.get_mut(self.page))
            && page.used > 0
        {
            page.used = page.capacity;
            self.sealed_texels = self.texels_this_frame;
        }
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
        let expected = texels.max(if self.sealed_texels == 0 { still_to_come } else { 0 }).min(self.limit);

        if let Some(page) = self.current_page()
            && page.capacity >= expected
        {
            if self.mode == UploadMode::Orphan {
                page.allocate(gl);
            }
            return Ok(());
        }

        let with_headroom = expected + expected / 4;
        let capacity = with_headroom
            .max(self.texels_this_frame - self.sealed_texels)
            .next_multiple_of(ROW_TEXELS)
            .min(self.limit);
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

pub(crate) type Texel = [f32; 4];

/// How shaders read a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum StreamKind {
    TextureBuffer,
    Texture2d,
    Attribute,
}

struct Page {
    pub buffer: Buffer,
    /// `None` for a stream of attributes.
    pub texture: Option<TextureObject>,
    /// Whether texels go straight to the texture. Where buffers cannot be mapped, one would only add a copy.
    pub skips_buffer: bool,
    /// The start of the buffer, if it stays mapped.
    persistent_mapping: Option<NonNull<Texel>>,
    /// The texels that the buffer holds.
    pub capacity: usize,
    /// The texels that have been reserved in this frame.
    pub used: usize,
}

impl Page {
    pub fn new(gl: &Gl, kind: StreamKind, mode: UploadMode, capacity: usize) -> Result<Self> {
        let bytes = buffer_size(capacity * TEXEL_BYTES)?;
        let buffer = gl.empty_buffer()?;
        let skips_buffer = kind == StreamKind::Texture2d && !gl.capabilities.profile.has_mapping();
        let mut page =
            Self { buffer, texture: None, skips_buffer, persistent_mapping: None, capacity, used: 0 };

        if mode == UploadMode::Persistent {
            page.persistent_mapping = allocate_persistent(gl, bytes);
        } else {
            page.allocate(gl);
        }

        page.texture = match kind {
            StreamKind::TextureBuffer => Some(gl.buffer_texture(buffer, glow::RGBA32F)?),
            StreamKind::Texture2d => Some(texture_2d(gl, capacity / ROW_TEXELS)?),
            StreamKind::Attribute => None,
        };
        Ok(page)
    }

    pub fn free_texels(&self) -> usize {
        self.capacity - self.used
    }

    /// Gives the buffer fresh storage; the GPU keeps the old for as long as it reads it.
    pub fn allocate(&self, gl: &Gl) {
        if self.skips_buffer {
            return;
        }
        gl.edit_buffer(self.buffer);

        let bytes = (self.capacity * TEXEL_BYTES) as i32;
        // SAFETY: takes no pointer.
        unsafe { gl.raw.buffer_data_size(EDIT_TARGET, bytes, glow::STREAM_DRAW) };
    }

    /// The address at which `texels` can be written, or `None` if they have to go through
    /// `glBufferSubData`. The page must be bound for editing, and [`Self::unmap`] must follow an address.
    ///
    /// # Safety
    /// `texels` must lie within the page, and the GPU must no longer read them.
    pub unsafe fn map(&self, gl: &Gl, mode: UploadMode, texels: Range<usize>) -> Option<NonNull<Texel>> {
        match mode {
            _ if !gl.capabilities.profile.has_mapping() => None,
            UploadMode::SubData => None,
            UploadMode::Persistent => {
                let first_texel = self.persistent_mapping?;
                // SAFETY: the whole page is mapped, and the caller keeps within it.
                Some(unsafe { first_texel.add(texels.start) })
            }
            UploadMode::Ring | UploadMode::Orphan => {
                let offset = (texels.start * TEXEL_BYTES) as i32;
                let length = (texels.len() * TEXEL_BYTES) as i32;
                let access =
                    glow::MAP_WRITE_BIT | glow::MAP_UNSYNCHRONIZED_BIT | glow::MAP_INVALIDATE_RANGE_BIT;
                // SAFETY: the caller vouches that the range needs no synchronisation.
                let address = unsafe { gl.raw.map_buffer_range(EDIT_TARGET, offset, length, access) };
                NonNull::new(address.cast())
            }
        }
    }

    pub fn unmap(&self, gl: &Gl) -> Result<()> {
        if self.persistent_mapping.is_some() {
            return Ok(());
        }

        if !gl.unmap_buffer() {
            return Err(Error::new(ErrorKind::Driver, "the driver lost this frame's bones; draw it again"));
        }
        Ok(())
    }

    /// Copies `texels` to the 2D texture: the end of a row, then whole rows, and then the start of a row.
    /// They come from `staged`, or else from their places in the buffer.
    pub fn copy_to_texture(&self, gl: &Gl, texels: Range<usize>, staged: Option<&[Texel]>) {
        let Some(texture) = self.texture else { return };
        gl.edit_texture(texture, staged.is_none().then_some(self.buffer));

        let mut next = texels.start;
        while next < texels.end {
            let remaining = texels.end - next;
            let column = next % ROW_TEXELS;
            let row = next / ROW_TEXELS;
            let width = remaining.min(ROW_TEXELS - column);
            let height = if width == ROW_TEXELS { remaining / ROW_TEXELS } else { 1 };

            let data = match staged {
                Some(staged) => {
                    let rows = &staged[next - texels.start..][..width * height];
                    PixelUnpackData::Slice(Some(bytemuck::cast_slice(rows)))
                }
                None => PixelUnpackData::BufferOffset((next * TEXEL_BYTES) as u32),
            };
            // SAFETY: the slice has all the rows, or else an unpack buffer is bound and the offset is no address.
            unsafe {
                gl.raw.tex_sub_image_2d(
                    glow::TEXTURE_2D,
                    0,
                    column as i32,
                    row as i32,
                    width as i32,
                    height as i32,
                    glow::RGBA,
                    glow::FLOAT,
                    data,
                );
            }
            next += width * height;
        }
    }

    pub fn destroy(self, gl: &Gl) {
        if let Some(texture) = self.texture {
            gl.delete_texture(texture);
        }
        gl.delete_buffer(self.buffer);
    }
}

/// Gives the buffer that is bound for editing its storage, and maps all of it for good.
fn allocate_persistent(gl: &Gl, bytes: i32) -> Option<NonNull<Texel>> {
    let access = glow::MAP_WRITE_BIT | glow::MAP_PERSISTENT_BIT | glow::MAP_COHERENT_BIT;
    // SAFETY: neither call reads memory, and `Ring::new` has checked that buffer storage exists.
    let address = unsafe {
        // Dynamic storage leaves `glBufferSubData` open, should the mapping fail.
        gl.raw.buffer_storage(EDIT_TARGET, bytes, None, access | glow::DYNAMIC_STORAGE_BIT);
        gl.raw.map_buffer_range(EDIT_TARGET, 0, bytes, access)
    };
    NonNull::new(address.cast())
}

/// A texture of undefined contents, for [`Page::copy_to_texture`] to fill.
fn texture_2d(gl: &Gl, rows: usize) -> Result<TextureObject> {
    let texture = gl.unfiltered_texture()?;
    // SAFETY: no pixels are passed, so no memory is read.
    unsafe {
        gl.raw.tex_image_2d(
            glow::TEXTURE_2D,
            0,
            glow::RGBA32F as i32,
            ROW_TEXELS as i32,
            rows as i32,
            0,
            glow::RGBA,
            glow::FLOAT,
            PixelUnpackData::Slice(None),
        );
    }
    Ok(texture)
}
