//! Makes one map out of two images, for formats that divide a material's channels otherwise than glTF does.

use super::budget::Budget;
use super::images::RGBA8_PIXEL_BYTES;
use crate::error::Result;
use crate::model::Image;
use image::RgbaImage;

pub(super) type Pixel = [u8; 4];

/// An image as wide and as high as the larger of two, whose pixels are what `combine` makes of theirs. A missing
/// image is white.
pub(super) fn repack(
    images: [Option<&Image>; 2],
    budget: &mut Budget,
    combine: impl Fn([Pixel; 2]) -> Pixel,
) -> Result<Image> {
    let sources = images.map(|image| image.and_then(Image::pixels));
    let width = sources.iter().flatten().map(|source| source.width()).max().unwrap_or(1);
    let height = sources.iter().flatten().map(|source| source.height()).max().unwrap_or(1);
    budget.bytes.spend_each(width as usize * height as usize, RGBA8_PIXEL_BYTES)?;

    let combined = RgbaImage::from_fn(width, height, |x, y| {
        let nearest = |source: &RgbaImage| {
            source.get_pixel(rescale(x, width, source.width()), rescale(y, height, source.height())).0
        };
        combine(sources.map(|source| source.map_or([u8::MAX; 4], nearest))).into()
    });
    Image::from_rgba(width, height, combined.into_raw())
}

/// The place among `to` pixels that matches `place` among `from`.
fn rescale(place: u32, from: u32, to: u32) -> u32 {
    if from == to { place } else { (u64::from(place) * u64::from(to) / u64::from(from)) as u32 }
}
