//! Decodes PNG, JPEG and WebP within the limits.

use super::Budget;
use crate::{Error, ErrorKind, Image, Result};
use image::{DynamicImage, ImageDecoder, ImageReader};

pub(super) fn decode(bytes: &[u8], budget: &mut Budget) -> Result<Image> {
    let mut reader =
        ImageReader::new(std::io::Cursor::new(bytes)).with_guessed_format().map_err(Error::invalid)?;
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(budget.bytes.left.max(1 << 20) as u64);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(Error::invalid)?;
    let (width, height) = decoder.dimensions();
    if width.max(height) > budget.image_size {
        let cause =
            format!("{width}x{height} is past the limit of {} in `Limits::image_size`", budget.image_size);
        return Err(Error::new(ErrorKind::Limit, cause));
    }
    let pixel_size = usize::from(decoder.color_type().bytes_per_pixel()).max(4);
    budget.bytes.spend((width as usize).saturating_mul(height as usize), pixel_size)?;
    let pixels = DynamicImage::from_decoder(decoder).map_err(Error::invalid)?.into_rgba8();
    Image::from_rgba(width, height, pixels.into_raw())
}
