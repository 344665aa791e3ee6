//! Writes files whole or not at all.

use anyhow::{Context, Result};
use image::ImageEncoder;
use std::io::{BufWriter, Write};
use std::path::Path;

/// Replaces `path` only once `write` has succeeded.
pub fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let replace = || {
        // Renaming over a link or a device would replace that, instead of writing through it.
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if path.exists() && !path.is_file() {
            return write(&mut std::fs::File::create(path)?);
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        let mut writer = BufWriter::new(file.as_file_mut());
        write(&mut writer)?;
        writer.into_inner().map_err(|error| error.into_error())?;
        file.persist(path)?;
        Ok(())
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}

pub fn write_png(path: &Path, [width, height]: [u32; 2], rgba: &[u8]) -> Result<()> {
    let rgb: Vec<u8> = rgba.chunks_exact(4).flat_map(|pixel| &pixel[..3]).copied().collect();
    let color = image::ExtendedColorType::Rgb8;
    write_file(path, |file| {
        Ok(image::codecs::png::PngEncoder::new(file).write_image(&rgb, width, height, color)?)
    })
}
