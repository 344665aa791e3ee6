//! Writes files completely or not at all.

use anyhow::{Context, Result};
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder, Rgba, RgbaImage};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

/// Replaces `path` only once `write` has succeeded.
pub fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    replace_file(path, write).with_context(|| format!("cannot write {}", path.display()))
}

fn replace_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    // Renaming over a link or a device would replace that, instead of writing through it.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    if path.exists() && !path.is_file() {
        let mut device = BufWriter::new(File::create(path)?);
        write(&mut device)?;
        return Ok(device.flush()?);
    }

    let folder = match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    };
    let mut temporary = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;

    let mut writer = BufWriter::new(temporary.as_file_mut());
    write(&mut writer)?;
    writer.into_inner().map_err(|error| error.into_error())?;

    temporary.persist(path)?;
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
pub enum Backdrop {
    Solid,
    Transparent,
}

/// The picture's colours are premultiplied, as rigl leaves them, and those of a PNG file are not.
pub fn write_png(path: &Path, picture: &RgbaImage, backdrop: Backdrop) -> Result<()> {
    let straight = |&Rgba([red, green, blue, alpha]): &Rgba<u8>| {
        let divided = |channel: u8| (255.0 * f32::from(channel) / f32::from(alpha)).round() as u8;
        [divided(red), divided(green), divided(blue), alpha]
    };
    let (bytes, kind): (Vec<u8>, _) = match backdrop {
        Backdrop::Solid => {
            (picture.pixels().flat_map(|&Rgba([r, g, b, _])| [r, g, b]).collect(), ExtendedColorType::Rgb8)
        }
        Backdrop::Transparent => (picture.pixels().flat_map(straight).collect(), ExtendedColorType::Rgba8),
    };
    write_file(path, |file| {
        Ok(PngEncoder::new(file).write_image(&bytes, picture.width(), picture.height(), kind)?)
    })
}
