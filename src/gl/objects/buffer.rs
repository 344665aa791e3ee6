//! Buffer objects.

use crate::Result;
use crate::gl::state::setting::{Setting, value};
use crate::gl::{Gl, byte_count, created};
use glow::HasContext;

/// Uploads go through this target, which no drawing reads.
pub(in crate::gl) const EDITED: u32 = glow::COPY_WRITE_BUFFER;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Buffer(pub(in crate::gl) glow::Buffer);

impl Buffer {
    pub fn name(self) -> u32 {
        self.0.0.get()
    }
}

impl Gl {
    pub(in crate::gl) fn bind_buffer(&self, target: u32, buffer: Option<Buffer>) {
        self.set(Setting::Buffer(target), value([buffer.map_or(0, Buffer::name)]));
    }

    /// A buffer with no storage yet, bound for editing.
    pub(in crate::gl) fn bare_buffer(&self) -> Result<Buffer> {
        // SAFETY: takes no pointer.
        let buffer = Buffer(created(unsafe { self.raw.create_buffer() })?);
        self.bind_buffer(EDITED, Some(buffer));
        Ok(buffer)
    }

    /// A buffer whose contents never change.
    pub fn static_buffer(&self, bytes: &[u8]) -> Result<Buffer> {
        byte_count(bytes.len())?;
        let buffer = self.bare_buffer()?;
        // SAFETY: glow passes the slice's own length.
        unsafe { self.raw.buffer_data_u8_slice(EDITED, bytes, glow::STATIC_DRAW) };
        Ok(buffer)
    }

    /// A buffer of undefined contents, to be written many times.
    pub fn dynamic_buffer(&self, bytes: usize) -> Result<Buffer> {
        let (size, buffer) = (byte_count(bytes)?, self.bare_buffer()?);
        // SAFETY: takes no pointer.
        unsafe { self.raw.buffer_data_size(EDITED, size, glow::DYNAMIC_DRAW) };
        Ok(buffer)
    }

    pub fn write_buffer(&self, buffer: Buffer, offset: usize, bytes: &[u8]) {
        self.bind_buffer(EDITED, Some(buffer));
        // SAFETY: glow passes the slice's own length.
        unsafe { self.raw.buffer_sub_data_u8_slice(EDITED, offset as i32, bytes) };
    }

    /// Waits for the GPU.
    pub fn read_buffer(&self, buffer: Buffer, offset: usize, bytes: &mut [u8]) {
        self.bind_buffer(EDITED, Some(buffer));
        // SAFETY: glow passes the slice's own length.
        unsafe { self.raw.get_buffer_sub_data(EDITED, offset as i32, bytes) };
    }

    /// Copies the start of one buffer to the start of another.
    pub fn copy_buffer(&self, from: Buffer, to: Buffer, bytes: usize) {
        self.bind_buffer(glow::COPY_READ_BUFFER, Some(from));
        self.bind_buffer(EDITED, Some(to));
        // SAFETY: takes no pointer.
        unsafe { self.raw.copy_buffer_sub_data(glow::COPY_READ_BUFFER, EDITED, 0, 0, bytes as i32) };
    }

    pub fn delete_buffer(&self, buffer: Buffer) {
        // SAFETY: takes no pointer.
        unsafe { self.raw.delete_buffer(buffer.0) };
        self.forget_bindings();
    }
}
