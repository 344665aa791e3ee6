//! Saves the view as a picture.

use crate::common::canvas::{Canvas, Size};
use crate::common::output::write_png;
use anyhow::{Context, Result, anyhow, ensure};
use glow::HasContext;
use image::{RgbaImage, imageops};
use std::path::{Path, PathBuf};

pub use crate::common::output::Backdrop;

/// Edges are smooth because so many pixels each way are drawn for one.
const SUPERSAMPLING: u32 = 2;

/// Writes what `draw` puts on a target of the size that it is given. The file is named after `model`, in the current folder, and
/// replaces no other.
pub fn save(
    canvas: &Canvas,
    size: Size,
    backdrop: Backdrop,
    model: Option<&Path>,
    draw: impl FnOnce(Size) -> Result<()>,
) -> Result<PathBuf> {
    let stem = model.and_then(Path::file_stem).map_or("picture".into(), |stem| stem.to_string_lossy());
    let mut names = (1..u32::MAX).map(|number| PathBuf::from(format!("{stem} {number}.png")));
    let path = std::path::absolute(names.find(|path| !path.exists()).context("no name is free")?)?;

    let drawn =
        off_screen(&canvas.gl, Size::new(SUPERSAMPLING * size.width, SUPERSAMPLING * size.height), draw)?;
    write_png(
        &path,
        &imageops::thumbnail(&imageops::flip_vertical(&drawn), size.width, size.height),
        backdrop,
    )?;
    Ok(path)
}

/// The bottom row comes first.
fn off_screen(gl: &glow::Context, size: Size, draw: impl FnOnce(Size) -> Result<()>) -> Result<RgbaImage> {
    let (width, height) = (size.width as i32, size.height as i32);
    let mut picture = RgbaImage::new(size.width, size.height);
    // SAFETY: the context is current, and the picture has room for the rows, which need no padding.
    unsafe {
        let framebuffer = gl.create_framebuffer().map_err(|cause| anyhow!(cause))?;
        gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
        let attachments =
            [(glow::COLOR_ATTACHMENT0, glow::RGBA8), (glow::DEPTH_ATTACHMENT, glow::DEPTH_COMPONENT24)];
        let buffers = attachments.map(|(attachment, format)| {
            let buffer = gl.create_renderbuffer().ok();
            gl.bind_renderbuffer(glow::RENDERBUFFER, buffer);
            gl.renderbuffer_storage(glow::RENDERBUFFER, format, width, height);
            gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, attachment, glow::RENDERBUFFER, buffer);
            buffer
        });

        let is_complete = gl.check_framebuffer_status(glow::FRAMEBUFFER) == glow::FRAMEBUFFER_COMPLETE;
        let drawn = draw(size);
        gl.read_pixels(
            0,
            0,
            width,
            height,
            glow::RGBA,
            glow::UNSIGNED_BYTE,
            glow::PixelPackData::Slice(Some(&mut picture)),
        );
        gl.bind_framebuffer(glow::FRAMEBUFFER, None);
        gl.delete_framebuffer(framebuffer);
        for buffer in buffers.into_iter().flatten() {
            gl.delete_renderbuffer(buffer);
        }
        ensure!(is_complete, "the driver cannot draw a picture of {width}x{height}");
        drawn.map(|()| picture)
    }
}
