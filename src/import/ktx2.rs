//! KTX2 files that hold Basis Universal's ETC1S or UASTC.

use crate::error::{At, Error, ErrorKind, Result, ensure};
use crate::model::{CompressedImage, Image, ImageData, TexelFormat};
use basisu::{DecodeFlags, TargetFormat, Transcoder};
use ktx2::{ColorModel, Reader};
use std::sync::{Arc, OnceLock};

const RGBA8_PIXEL_BYTES: usize = 4;
const BLOCK_SIDE: u32 = 4;
const UASTC_BLOCK_BYTES: u64 = 16;

/// Checks all that the transcoder allocates by, and returns the width and the height.
pub(super) fn read_size(file: &[u8]) -> Result<(u32, u32)> {
    let reader = Reader::new(file).map_err(|error| Error::invalid(format_args!("damaged KTX2: {error}")))?;
    let header = reader.header();
    let is_basis = matches!(reader.color_model(), Some(ColorModel::ETC1S | ColorModel::UASTC));
    let is_2d = header.pixel_height > 0
        && header.pixel_depth == 0
        && header.layer_count <= 1
        && header.face_count == 1;
    if !is_basis || !is_2d || header.format.is_some() {
        return Err(Error::new(ErrorKind::Unsupported, "of KTX2, only 2D images in ETC1S or UASTC are read"));
    }

    let width = header.pixel_width;
    let height = header.pixel_height;
    let most_levels = width.max(height).ilog2() + 1;
    ensure!(
        header.level_count <= most_levels,
        "{width}x{height} pixels cannot have {} levels",
        header.level_count
    );
    for (level, index) in reader.levels().zip(0..) {
        let blocks_along = |side: u32| u64::from((side >> index).max(1).div_ceil(BLOCK_SIDE));
        let most_bytes = (blocks_along(width) * blocks_along(height)).saturating_mul(UASTC_BLOCK_BYTES);
        ensure!(
            level.uncompressed_byte_length <= most_bytes,
            "level {index} claims more bytes than its pixels take"
        );
    }
    Ok((width, height))
}

/// Decodes every level once, so that damage is reported by the load and not by a draw. [`read_size`] must have passed.
pub(super) fn read_image(file: Vec<u8>) -> Result<Image> {
    let transcoder = Transcoder::new(&file).map_err(damaged)?;
    let (width, height) = transcoder.base_dimensions();
    let level_count = transcoder.level_count();
    for level in 0..level_count {
        let pixels = transcoder.transcode(level, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(damaged);
        let found = pixels.at(format_args!("level {level}"))?.len();
        let needed = (width >> level).max(1) as usize * (height >> level).max(1) as usize * RGBA8_PIXEL_BYTES;
        ensure!(found == needed, "level {level} has {found} bytes, and needs {needed}");
    }

    let image = CompressedImage { width, height, level_count, file, transcode, decoded: OnceLock::new() };
    Ok(Image { data: Arc::new(ImageData::Compressed(image)) })
}

fn transcode(file: &[u8], level: u32, format: TexelFormat) -> Result<Vec<u8>> {
    let target = match format {
        TexelFormat::Rgba8 => TargetFormat::Rgba32,
        TexelFormat::Bc3 => TargetFormat::Bc3Rgba,
        TexelFormat::Bc7 => TargetFormat::Bc7Rgba,
        TexelFormat::Etc2 => TargetFormat::Etc2Rgba,
        TexelFormat::Astc => TargetFormat::Astc4x4Rgba,
    };
    Transcoder::new(file).and_then(|image| image.transcode(level, target, DecodeFlags::NONE)).map_err(damaged)
}

fn damaged(error: basisu::Error) -> Error {
    Error::invalid(format_args!("damaged KTX2: {error:?}"))
}
