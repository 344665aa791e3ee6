//! Radiance .hdr panoramas.

use super::budget::{Budget, LoadOptions};
use super::images::check_size;
use super::source::read_standalone_file;
use crate::error::{At, Error, Result, ensure};
use crate::light::Environment;
use image::codecs::hdr::HdrDecoder;
use image::{DynamicImage, ImageDecoder};
use std::path::Path;

/// The memory of a pixel, decoded and copied once.
const BYTES_PER_PIXEL: usize = 28;

/// Runs pack no more than this. A header that claims more is damaged.
const MOST_PIXELS_PER_BYTE: usize = 256;

impl Environment {
    /// Reads an equirectangular .hdr file, within the default [`Limits`](crate::Limits).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_bytes(&path.to_string_lossy(), &read_standalone_file(path)?)
    }

    /// Reads an equirectangular .hdr file from memory. `name` stands for it in messages.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        read(bytes).at(name)
    }
}

fn read(bytes: &[u8]) -> Result<Environment> {
    // Only the lenient decoder takes the signature `#?RGBE`, which some tools write.
    let decoder = HdrDecoder::new_nonstrict(bytes).map_err(Error::invalid).at("no Radiance .hdr image")?;
    let (width, height) = decoder.dimensions();
    let mut budget = Budget::new(&LoadOptions::default());
    let pixel_count = check_size(width, height, &budget)?;
    ensure!(
        pixel_count / MOST_PIXELS_PER_BYTE <= bytes.len(),
        "{} bytes cannot hold {width}x{height} pixels",
        bytes.len()
    );
    budget.bytes.spend_each(pixel_count, BYTES_PER_PIXEL)?;

    let pixels = DynamicImage::from_decoder(decoder).map_err(Error::invalid)?.into_rgb32f();
    Environment::from_pixels(width, height, bytemuck::cast_slice(pixels.as_raw()))
}
