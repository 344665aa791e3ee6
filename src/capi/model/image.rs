//! The C calls that make images for materials.

use crate::capi::support::boundary::handle_call;
use crate::capi::support::pointers::read_slice;
use crate::capi::support::registry::{Object, RiglHandle, register};
use crate::model::Image;

impl Object for Image {
    const NOUN: &'static str = "an image";
}

/// An image from a copy of `length` bytes of 8-bit RGBA, top row first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_image_from_rgba(
    width: u32,
    height: u32,
    pixels: *const u8,
    length: usize,
) -> RiglHandle {
    handle_call(|| {
        // SAFETY: the header's rule for arrays.
        let pixels = unsafe { read_slice(pixels, length) }?;
        Ok(register(Image::from_rgba(width, height, pixels.to_vec())?))
    })
}

/// An image that is one of the host's `GL_TEXTURE_2D`s. The host keeps it alive, and it must give linear values.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_image_from_gl(texture: u32) -> RiglHandle {
    handle_call(|| Ok(register(Image::from_gl(texture))))
}
