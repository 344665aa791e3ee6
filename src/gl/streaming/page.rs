//! One buffer of a stream, with the texture through which shaders read it.

use super::ring::UploadMode;
use crate::error::{Error, ErrorKind, Result};
use crate::gl::checks::buffer_size;
use crate::gl::context::Gl;
use crate::gl::objects::buffer::{Buffer, EDIT_TARGET};
use crate::gl::objects::texture::TextureObject;
use glow::{HasContext, PixelUnpackData};
use std::ops::Range;
use std::ptr::NonNull;

pub(crate) type Texel = [f32; 4];

pub(super) const TEXEL_BYTES: usize = size_of::<Texel>();

/// The width of a 2D page, as in `stream_texture.glsl`. Pages of every kind hold whole rows.
pub(super) const ROW_TEXELS: usize = crate::gl::objects::texture::TEXEL_ROW;

/// How shaders read a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum StreamKind {
    TextureBuffer,
    Texture2d,
    Attribute,
}

pub(super) struct Page {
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
