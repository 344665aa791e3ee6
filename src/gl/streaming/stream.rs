//! Data that is written anew each frame, in pages that fit the driver's limits.

use crate::gl::objects::buffer::EDITED;
use crate::gl::state::setting::{Setting, value};
use crate::gl::{Buffer, Gl, Ring, TextureObject, UploadMode, byte_count};
use crate::{Error, ErrorKind, Result};
use glow::{HasContext, PixelUnpackData};
use std::ptr::NonNull;

pub(crate) type Texel = [f32; 4];

/// The width of a 2D page, as in `glsl/stream_texture.glsl`. Pages of every kind hold whole rows.
const ROW: usize = 1024;

/// No page exceeds 1 GiB, which keeps byte offsets within `i32`.
const LARGEST_PAGE: usize = 1 << 26;

/// How shaders read a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum StreamKind {
    TextureBuffer,
    Texture2d,
    Attribute,
}

struct Page {
    buffer: Buffer,
    texture: Option<TextureObject>,
    mapped: Option<NonNull<Texel>>,
    capacity: usize,
    used: usize,
}

/// Room for `count` items in one page, from texel `start`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub page: usize,
    pub start: usize,
    pub count: usize,
    texels: usize,
}

pub(crate) struct Stream {
    kind: StreamKind,
    mode: UploadMode,
    /// Texels in the largest page.
    pub limit: usize,
    /// The pages of each ring slot.
    slots: Vec<Vec<Page>>,
    slot: usize,
    /// The page being filled.
    page: usize,
    /// Texels written in this frame, and in the one before.
    written: [usize; 2],
    staging: Vec<Texel>,
}

impl Stream {
    pub fn new(gl: &Gl, kind: StreamKind, mode: UploadMode) -> Self {
        let limit = match kind {
            // softpipe (Mesa 22.3) reports 65,536 texels, but wraps round after 32,768 of this size.
            StreamKind::TextureBuffer if gl.capabilities.renderer == "softpipe" => 32_768,
            StreamKind::TextureBuffer => gl.capabilities.texture_buffer_texels,
            StreamKind::Texture2d => gl.capabilities.texture_size * ROW,
            StreamKind::Attribute => LARGEST_PAGE,
        };
        let limit = limit.min(LARGEST_PAGE) / ROW * ROW;
        Self { kind, mode, limit, slots: Vec::new(), slot: 0, page: 0, written: [0; 2], staging: Vec::new() }
    }

    /// Starts over in the ring's current slot.
    pub fn begin_frame(&mut self, ring: &Ring) {
        self.slots.resize_with(self.slots.len().max(ring.slot + 1), Vec::new);
        (self.slot, self.page, self.written) = (ring.slot, 0, [0, self.written[0]]);
        self.slots[self.slot].iter_mut().for_each(|page| page.used = 0);
    }

    pub fn bytes_written(&self) -> usize {
        self.written[0] * size_of::<Texel>()
    }

    /// Finds room for as many as possible, and at least one, of `count` items of `size` texels.
    pub fn reserve(&mut self, gl: &Gl, count: usize, size: usize) -> Result<Span> {
        if size > self.limit {
            let cause = format!("one instance needs {size} texels, and the driver's limit is {}", self.limit);
            return Err(Error::new(ErrorKind::Limit, cause));
        }
        let wanted = count.saturating_mul(size).min(self.limit / size * size);
        let pages = &mut self.slots[self.slot];
        if pages.get(self.page).is_some_and(|page| page.used > 0 && page.capacity - page.used < wanted) {
            self.page += 1;
        }
        if pages.get(self.page).is_none_or(|page| page.used == 0) {
            // Sized for all that the last frame wrote, so that a steady frame needs one page.
            let expected = wanted.max(self.written[1].saturating_sub(self.written[0])).min(self.limit);
            if pages.get(self.page).is_none_or(|page| page.capacity < expected) {
                let capacity =
                    (expected + expected / 4).max(self.written[0]).next_multiple_of(ROW).min(self.limit);
                let page = Page::new(gl, self.kind, self.mode, capacity)?;
                match pages.get_mut(self.page) {
                    Some(outgrown) => std::mem::replace(outgrown, page).destroy(gl),
                    None => pages.push(page),
                }
            } else if self.mode == UploadMode::Orphan {
                pages[self.page].allocate(gl);
            }
        }
        let page = &mut pages[self.page];
        let span = Span { page: self.page, start: page.used, count: wanted / size, texels: wanted };
        page.used += wanted;
        self.written[0] += wanted;
        Ok(span)
    }

    /// Lets `write` fill a span. It must write every texel that is later drawn, and read none.
    pub fn fill(&mut self, gl: &Gl, span: Span, write: impl FnOnce(&mut [Texel])) -> Result<()> {
        let page = &self.slots[self.slot][span.page];
        let (offset, length) = (span.start * size_of::<Texel>(), span.texels * size_of::<Texel>());
        // Apple's driver can crash on an upload while a buffer texture is bound.
        gl.set(Setting::Texture(0, glow::TEXTURE_BUFFER), value([0]));
        gl.bind_buffer(EDITED, Some(page.buffer));
        let access = glow::MAP_WRITE_BIT | glow::MAP_UNSYNCHRONIZED_BIT | glow::MAP_INVALIDATE_RANGE_BIT;
        // SAFETY: `reserve` keeps spans apart and within the page, and the ring's fence or the orphaning
        // shows that the GPU no longer reads it. A mapping is aligned for floats at any texel.
        unsafe {
            let memory = match self.mode {
                UploadMode::Persistent => page.mapped.map(|start| start.add(span.start)),
                UploadMode::SubData => None,
                _ => {
                    NonNull::new(gl.raw.map_buffer_range(EDITED, offset as i32, length as i32, access).cast())
                }
            };
            if let Some(memory) = memory {
                write(std::slice::from_raw_parts_mut(memory.as_ptr(), span.texels));
                if page.mapped.is_none() && (gl.missing.unmap_buffer)(EDITED) == 0 {
                    return Err(Error::new(
                        ErrorKind::Driver,
                        "the driver lost this frame's bones; draw it again",
                    ));
                }
            } else {
                self.staging.resize(self.staging.len().max(span.texels), Texel::default());
                write(&mut self.staging[..span.texels]);
                gl.write_buffer(page.buffer, offset, bytemuck::cast_slice(&self.staging[..span.texels]));
            }
        }
        if self.kind == StreamKind::Texture2d {
            page.copy_to_texture(gl, span);
        }
        Ok(())
    }

    pub fn buffer(&self, page: usize) -> Buffer {
        self.slots[self.slot][page].buffer
    }

    pub fn texture(&self, page: usize) -> Option<TextureObject> {
        self.slots[self.slot][page].texture
    }

    pub fn destroy(self, gl: &Gl) {
        self.slots.into_iter().flatten().for_each(|page| page.destroy(gl));
    }
}

impl Page {
    fn new(gl: &Gl, kind: StreamKind, mode: UploadMode, capacity: usize) -> Result<Self> {
        let size = byte_count(capacity * size_of::<Texel>())?;
        let mut page = Self { buffer: gl.bare_buffer()?, texture: None, mapped: None, capacity, used: 0 };
        // SAFETY: no call reads memory, and `Ring::new` has checked that buffer storage exists.
        unsafe {
            if mode == UploadMode::Persistent {
                let access = glow::MAP_WRITE_BIT | glow::MAP_PERSISTENT_BIT | glow::MAP_COHERENT_BIT;
                // Dynamic storage leaves `glBufferSubData` open, should the mapping fail.
                gl.raw.buffer_storage(EDITED, size, None, access | glow::DYNAMIC_STORAGE_BIT);
                page.mapped = NonNull::new(gl.raw.map_buffer_range(EDITED, 0, size, access).cast());
            } else {
                page.allocate(gl);
            }
            if kind == StreamKind::TextureBuffer {
                page.texture = Some(gl.bare_texture(glow::TEXTURE_BUFFER)?);
                gl.raw.tex_buffer(glow::TEXTURE_BUFFER, glow::RGBA32F, Some(page.buffer.0));
            } else if kind == StreamKind::Texture2d {
                page.texture = Some(gl.fetched_texture()?);
                let (format, rows, nothing) =
                    (glow::RGBA32F as i32, (capacity / ROW) as i32, PixelUnpackData::Slice(None));
                gl.raw.tex_image_2d(
                    glow::TEXTURE_2D,
                    0,
                    format,
                    ROW as i32,
                    rows,
                    0,
                    glow::RGBA,
                    glow::FLOAT,
                    nothing,
                );
            }
        }
        Ok(page)
    }

    /// Gives the buffer fresh storage; the GPU keeps the old for as long as it reads it.
    fn allocate(&self, gl: &Gl) {
        gl.set(Setting::Texture(0, glow::TEXTURE_BUFFER), value([0]));
        gl.bind_buffer(EDITED, Some(self.buffer));
        // SAFETY: takes no pointer.
        unsafe {
            gl.raw.buffer_data_size(EDITED, (self.capacity * size_of::<Texel>()) as i32, glow::STREAM_DRAW)
        };
    }

    /// Copies the end of a row, then whole rows, then the start of a row.
    fn copy_to_texture(&self, gl: &Gl, span: Span) {
        let Some(texture) = self.texture else { return };
        gl.edit_texture(texture, Some(self.buffer));
        let (mut next, end) = (span.start, span.start + span.texels);
        while next < end {
            let (x, y) = (next % ROW, next / ROW);
            let width = (ROW - x).min(end - next);
            let height = if width == ROW { (end - next) / ROW } else { 1 };
            let from = PixelUnpackData::BufferOffset((next * size_of::<Texel>()) as u32);
            let [x, y, w, h] = [x, y, width, height].map(|number| number as i32);
            // SAFETY: an unpack buffer is bound, so the offset is no address.
            unsafe {
                gl.raw.tex_sub_image_2d(glow::TEXTURE_2D, 0, x, y, w, h, glow::RGBA, glow::FLOAT, from)
            };
            next += width * height;
        }
    }

    fn destroy(self, gl: &Gl) {
        self.texture.inspect(|&texture| gl.delete_texture(texture));
        gl.delete_buffer(self.buffer);
    }
}
