//! An image that stays as its file packed it, until a renderer says which format its driver takes.

use crate::error::Result;
use image::RgbaImage;
use std::sync::OnceLock;

/// What a compressed image can become. All but `Rgba8` hold 4x4 pixels with alpha in 16 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TexelFormat {
    Rgba8,
    Bc3,
    Bc7,
    Etc2,
    Astc,
}

pub(crate) struct CompressedImage {
    pub width: u32,
    pub height: u32,
    /// How many mip levels it has, the full size included.
    pub level_count: u32,
    pub file: Vec<u8>,
    /// Turns one level of `file` into a format.
    pub transcode: fn(file: &[u8], level: u32, format: TexelFormat) -> Result<Vec<u8>>,
    pub decoded: OnceLock<Option<RgbaImage>>,
}

impl CompressedImage {
    pub fn level(&self, level: u32, format: TexelFormat) -> Result<Vec<u8>> {
        (self.transcode)(&self.file, level, format)
    }

    /// The full-size pixels, decoded at first use.
    pub fn pixels(&self) -> Option<&RgbaImage> {
        let decode = || RgbaImage::from_raw(self.width, self.height, self.level(0, TexelFormat::Rgba8).ok()?);
        self.decoded.get_or_init(decode).as_ref()
    }
}
