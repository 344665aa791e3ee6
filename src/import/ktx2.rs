//! KTX2 files that hold Basis Universal's ETC1S or UASTC.

use crate::error::{At, Error, ErrorKind, Result, ensure};
use crate::model::{CompressedImage, Image, ImageData, Origin, Pixels, TexelFormat};
use basisu::{DecodeFlags, SourceFormat, TargetFormat, Transcoder};
use image::RgbaImage;
use ktx2::{Header, LevelIndex};
use std::sync::Arc;

const RGBA8_PIXEL_BYTES: usize = 4;
const BLOCK_SIDE: u32 = 4;
const UASTC_BLOCK_BYTES: u64 = 16;

/// Checks all that the transcoder allocates by, and returns the width and the height.
pub(super) fn read_size(file: &[u8]) -> Result<(u32, u32)> {
    // The crate's `Reader` overflows on a damaged format descriptor, so only the header and the levels' index are read.
    let (header, index) = file.split_first_chunk().ok_or_else(|| damaged(basisu::Error::Truncated))?;
    let header = Header::from_bytes(header).map_err(damaged)?;
    let is_2d = header.pixel_height > 0
        && header.pixel_depth == 0
        && header.layer_count <= 1
        && header.face_count == 1;
    if !is_2d || header.format.is_some() {
        return Err(unsupported());
    }

    let width = header.pixel_width;
    let height = header.pixel_height;
    let most_levels = width.max(height).ilog2() + 1;
    ensure!(
        header.level_count <= most_levels,
        "{width}x{height} pixels cannot have {} levels",
        header.level_count
    );
    for (entry, index) in index.as_chunks().0.iter().zip(0..header.level_count.max(1)) {
        let level = LevelIndex::from_bytes(entry);
        let blocks_along = |side: u32| u64::from((side >> index).max(1).div_ceil(BLOCK_SIDE));
        let most_bytes = (blocks_along(width) * blocks_along(height)).saturating_mul(UASTC_BLOCK_BYTES);
        ensure!(
            level.uncompressed_byte_length <= most_bytes,
            "level {index} claims more bytes than its pixels take"
        );
        ensure!(
            level.byte_offset.saturating_add(level.byte_length) <= file.len() as u64,
            "level {index} lies past the end of the KTX2 image"
        );
    }
    Ok((width, height))
}

/// Decodes every level once, so that damage is reported by the load and not by a draw. [`read_size`] must have passed.
pub(super) fn read_image(file: Vec<u8>) -> Result<Image> {
    let transcoder = Transcoder::new(&file).map_err(damaged)?;
    if !matches!(transcoder.source_format(), SourceFormat::Etc1s | SourceFormat::UastcLdr) {
        return Err(unsupported());
    }
    let (width, height) = transcoder.base_dimensions();
    let level_count = transcoder.level_count();
    for level in 0..level_count {
        let pixels = transcoder.transcode(level, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(damaged);
        let found = pixels.at(format_args!("level {level}"))?.len();
        let needed = (width >> level).max(1) as usize * (height >> level).max(1) as usize * RGBA8_PIXEL_BYTES;
        ensure!(found == needed, "level {level} has {found} bytes, and needs {needed}");
    }

    let (orientation, second_channel) = (orientation(&file).to_vec(), second_channel(&file));
    let (runs_left, runs_up) = (orientation.first() == Some(&b'l'), orientation.get(1) == Some(&b'u'));
    let file: Arc<[u8]> = file.into();
    let kept_file = file.clone();
    let make = move || {
        let mut pixels =
            RgbaImage::from_raw(width, height, transcode(&kept_file, 0, TexelFormat::Rgba8).ok()?)?;
        if runs_left {
            image::imageops::flip_horizontal_in_place(&mut pixels);
        }
        if runs_up {
            image::imageops::flip_vertical_in_place(&mut pixels);
        }
        Some(pixels)
    };
    let pixels = Pixels::unmade(width, height, Origin { make: Box::new(make), sources: Vec::new() });
    // Blocks cannot be turned over.
    let data = if runs_left || runs_up {
        ImageData::Pixels(pixels)
    } else {
        ImageData::Compressed(CompressedImage {
            width,
            height,
            level_count,
            file,
            transcode,
            second_channel,
            pixels,
        })
    };
    Ok(Image { data: Arc::new(data) })
}

/// The format descriptor, and the keys with their values.
fn descriptions(file: &[u8]) -> Option<[&[u8]; 2]> {
    let index = Header::from_bytes(file.first_chunk()?).ok()?.index;
    let part = |start: u32, length: u32| file.get(start as usize..)?.get(..length as usize);
    Some([
        part(index.dfd_byte_offset, index.dfd_byte_length)?,
        part(index.kvd_byte_offset, index.kvd_byte_length)?,
    ])
}

/// The letters for the ways that x and y run.
fn orientation(file: &[u8]) -> &[u8] {
    let mut entries = descriptions(file).map_or(&[][..], |[_, entries]| entries);
    while let Some((length, rest)) = entries.split_first_chunk()
        && let Some(entry) = rest.get(..u32::from_le_bytes(*length) as usize)
    {
        if let Some(value) = entry.strip_prefix(b"KTXorientation\0") {
            return value;
        }
        entries = rest.get(entry.len().next_multiple_of(4)..).unwrap_or_default();
    }
    &[]
}

/// For an image of two channels, where the second is after transcoding. The IDs are those of the KTX 2.0 specification.
fn second_channel(file: &[u8]) -> Option<usize> {
    const ETC1S: u8 = 163;
    const UASTC: u8 = 166;
    let [descriptor, _] = descriptions(file)?;
    let channel_id = |sample: usize| descriptor.get(31 + 16 * sample).map(|id| id & 0xf);
    match (*descriptor.get(12)?, channel_id(0)?, channel_id(1)) {
        (ETC1S, 3, Some(4)) | (UASTC, 5, _) => Some(3),
        (UASTC, 6, _) => Some(1),
        _ => None,
    }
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

fn unsupported() -> Error {
    Error::new(ErrorKind::Unsupported, "of KTX2, only 2D images in ETC1S or UASTC are read")
}

fn damaged(error: impl std::fmt::Debug) -> Error {
    Error::invalid(format_args!("damaged KTX2: {error:?}"))
}
