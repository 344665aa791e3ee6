//! Buffer objects.

use super::gl::{Gl, buffer_size, created};
use super::platform::{Name, Object};
use super::state::setting::Setting;
use crate::error::{Error, ErrorKind, Result};
use glow::HasContext;
use std::ops::Range;

/// Uploads go through this target, which no drawing reads.
pub(super) const EDIT_TARGET: u32 = glow::COPY_WRITE_BUFFER;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Buffer {
    pub(super) raw: glow::Buffer,
}

impl Buffer {
    /// The number by which GL knows the buffer.
    pub fn number(self) -> u32 {
        self.name() as u32
    }

    pub(super) fn name(self) -> Name {
        self.raw.name()
    }
}

impl Gl {
    pub(super) fn bind_buffer(&self, target: u32, buffer: Option<Buffer>) {
        self.set(Setting::Buffer { target }, [buffer.map_or(0, Buffer::name)]);
    }

    /// Makes `buffer` the one that is filled, mapped or read. That unbinds every buffer texture.
    pub(super) fn edit_buffer(&self, buffer: Buffer) {
        self.unbind_buffer_textures();
        self.bind_buffer(EDIT_TARGET, Some(buffer));
    }

    /// A buffer with no storage yet, bound for editing.
    pub(super) fn empty_buffer(&self) -> Result<Buffer> {
        let buffer = self.unbound_buffer()?;
        self.edit_buffer(buffer);
        Ok(buffer)
    }

    pub(super) fn unbound_buffer(&self) -> Result<Buffer> {
        // SAFETY: takes no pointer.
        let raw = created(unsafe { self.raw.create_buffer() })?;
        Ok(Buffer { raw })
    }

    /// A buffer whose contents never change.
    pub fn static_buffer(&self, bytes: &[u8]) -> Result<Buffer> {
        buffer_size(bytes.len())?;
        let buffer = self.unbound_buffer()?;
        self.fill_static_buffer(buffer, bytes);
        Ok(buffer)
    }

    pub(super) fn fill_static_buffer(&self, buffer: Buffer, bytes: &[u8]) {
        self.edit_buffer(buffer);
        // SAFETY: glow passes the slice's own length.
        unsafe { self.raw.buffer_data_u8_slice(EDIT_TARGET, bytes, glow::STATIC_DRAW) };
    }

    /// A buffer of undefined contents, to be written many times.
    pub fn dynamic_buffer(&self, bytes: usize) -> Result<Buffer> {
        let size = buffer_size(bytes)?;
        let buffer = self.empty_buffer()?;

        // SAFETY: takes no pointer.
        unsafe { self.raw.buffer_data_size(EDIT_TARGET, size, glow::DYNAMIC_DRAW) };
        Ok(buffer)
    }

    pub fn write_buffer(&self, buffer: Buffer, offset: usize, bytes: &[u8]) {
        self.edit_buffer(buffer);
        // SAFETY: glow passes the slice's own length.
        unsafe { self.raw.buffer_sub_data_u8_slice(EDIT_TARGET, offset as i32, bytes) };
    }

    /// Fills `bytes` from the buffer, which waits for the GPU.
    pub fn read_buffer(&self, buffer: Buffer, offset: usize, bytes: &mut [u8]) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        if !self.capabilities.profile.has_buffer_reads() {
            return self.read_by_mapping(buffer, offset, bytes);
        }
        self.edit_buffer(buffer);
        // SAFETY: glow passes the slice's own length.
        unsafe { self.raw.get_buffer_sub_data(EDIT_TARGET, offset as i32, bytes) };
        Ok(())
    }

    /// Fills `bytes`, which is not empty. Behind a fence that has passed, no driver waits for this.
    pub(super) fn read_by_mapping(&self, buffer: Buffer, offset: usize, bytes: &mut [u8]) -> Result<()> {
        let failure = || Error::new(ErrorKind::Driver, "the driver cannot read a buffer back");
        self.edit_buffer(buffer);
        // SAFETY: the mapping has the slice's length, and is read only while it lasts.
        unsafe {
            let length = bytes.len() as i32;
            let address = self.raw.map_buffer_range(EDIT_TARGET, offset as i32, length, glow::MAP_READ_BIT);
            if address.is_null() {
                return Err(failure());
            }
            bytes.copy_from_slice(std::slice::from_raw_parts(address, bytes.len()));
        }
        self.unmap_buffer().then_some(()).ok_or_else(failure)
    }

    /// Unmaps the buffer that is bound for editing. Returns whether its contents are intact.
    pub(super) fn unmap_buffer(&self) -> bool {
        // SAFETY: takes no pointer.
        self.functions.unmap_buffer.is_some_and(|unmap| unsafe { unmap(EDIT_TARGET) } != 0)
    }

    /// The object by which the page knows a buffer.
    #[cfg(target_arch = "wasm32")]
    pub fn webgl_buffer(&self, buffer: Buffer) -> Option<web_sys::WebGlBuffer> {
        self.edit_buffer(buffer);
        self.platform.bound_object(EDIT_TARGET)
    }

    /// Fills a byte range of one buffer from another, where it reads from `offset` on.
    pub fn copy_buffer(&self, from: Buffer, offset: usize, to: Buffer, bytes: Range<usize>) {
        let [source, destination, size] = [offset, bytes.start, bytes.len()].map(|number| number as i32);
        self.bind_buffer(glow::COPY_READ_BUFFER, Some(from));
        self.edit_buffer(to);
        // SAFETY: takes no pointer.
        unsafe {
            self.raw.copy_buffer_sub_data(glow::COPY_READ_BUFFER, EDIT_TARGET, source, destination, size);
        };
    }

    pub fn delete_buffer(&self, buffer: Buffer) {
        // SAFETY: takes no pointer.
        unsafe { self.raw.delete_buffer(buffer.raw) };
        self.forget_bindings();
    }
}
