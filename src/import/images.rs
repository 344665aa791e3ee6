//! Decodes PNG, JPEG and WebP within the limits.

use super::budget::Budget;
use crate::error::{Error, ErrorKind, Result};
use crate::model::Image;
use image::{DynamicImage, ImageDecoder, ImageReader};
use std::io::Cursor;

/// The memory that a decoder may use however little of the budget remains, so that it can read a header.
const MIN_DECODER_BYTES: usize = 1 << 20;

const RGBA8_PIXEL_BYTES: usize = 4;

/// Decodes an image to RGBA8. Its size is checked from the header, before any pixel is allocated.
pub(super) fn decode(bytes: &[u8], budget: &mut Budget) -> Result<Image> {
    let decoder = open_decoder(bytes, budget)?;

    let (width, height) = decoder.dimensions();
    if width.max(height) > budget.image_size {
        let cause =
            format!("{width}x{height} is past the limit of {} in `Limits::image_size`", budget.image_size);
        return Err(Error::new(ErrorKind::Limit, cause));
    }

    let pixel_count = (width as usize).saturating_mul(height as usize);
    let pixel_bytes = usize::from(decoder.color_type().bytes_per_pixel()).max(RGBA8_PIXEL_BYTES);
    budget.bytes.spend_each(pixel_count, pixel_bytes)?;

    let pixels = DynamicImage::from_decoder(decoder).map_err(Error::invalid)?.into_rgba8();
    Image::from_rgba(width, height, pixels.into_raw())
}

fn open_decoder<'a>(bytes: &'a [u8], budget: &Budget) -> Result<impl ImageDecoder + use<'a>> {
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(budget.bytes.remaining().max(MIN_DECODER_BYTES) as u64);

    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(Error::invalid)?;
    reader.limits(limits);
    reader.into_decoder().map_err(Error::invalid)
}
