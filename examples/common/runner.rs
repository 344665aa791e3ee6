//! Starts a program, and runs an example in a window or for a screenshot.

use super::canvas::{Canvas, Size};
use super::example::Example;
use super::flags::CanvasFlags;
use super::{output, window};
use anyhow::{Result, ensure};
use image::{RgbaImage, imageops};
use std::path::Path;
use std::process::ExitCode;

/// The seconds from one frame to the next where no window sets the pace.
pub const TIME_STEP: f32 = 1.0 / 60.0;

/// In seconds. Every frame before the start is drawn, so a later one would seem to hang.
const LATEST_START: f32 = 3600.0;

/// A screenshot with a longer side than this, in pixels, is not supersampled.
const LARGEST_SUPERSAMPLED_SIDE: u32 = 2048;

/// Parses the flags and runs `program`. Any failure prints one message and exits with 1.
pub fn main<Flags: clap::Parser>(program: impl FnOnce(Flags) -> Result<()>) -> ExitCode {
    keep_freed_memory();

    let flags = match Flags::try_parse() {
        Ok(flags) => flags,
        Err(usage) => return print_usage(&usage),
    };
    if let Err(error) = program(flags) {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

/// clap reports `--help` as an error too, but as one meant for standard output.
fn print_usage(usage: &clap::Error) -> ExitCode {
    let printed = usage.print();
    if printed.is_err() || usage.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

/// llvmpipe frees and allocates tens of megabytes in each frame of a crowd. If glibc hands them back to
/// the kernel in between, page faults nearly double the frame's time.
fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `mallopt` takes no pointer, and no other thread runs yet.
    unsafe {
        const MEBIBYTE: i32 = 1 << 20;
        libc::mallopt(libc::M_TRIM_THRESHOLD, 256 * MEBIBYTE);
        // Setting the trim threshold stops glibc from raising this one by itself.
        libc::mallopt(libc::M_MMAP_THRESHOLD, MEBIBYTE);
    }
}

/// Plays every frame up to `--time`, then writes the screenshot or carries on in a window.
pub fn run<E: Example>(
    title: &str,
    flags: &CanvasFlags,
    create: impl FnOnce(&Canvas) -> Result<E>,
) -> Result<()> {
    let time = flags.time;
    ensure!((0.0..=LATEST_START).contains(&time), "--time is {time}, and must be 0 to {LATEST_START}");

    let start = |canvas: &Canvas| {
        let mut example = create(canvas)?;
        play_until(&mut example, canvas, time)?;
        Ok(example)
    };
    match &flags.screenshot {
        Some(path) => write_screenshot(path, flags, start),
        None => window::run(title, flags, start),
    }
}

fn play_until(example: &mut impl Example, canvas: &Canvas, time: f32) -> Result<()> {
    // Keeps a rounding error from adding a frame.
    const TOLERANCE: f32 = 1e-3;

    example.frame(canvas, 0.0)?;

    let steps = (time / TIME_STEP - TOLERANCE).ceil() as u32;
    for step in with_progress(steps) {
        let remaining = time - step as f32 * TIME_STEP;
        if step + 1 < steps {
            example.skip(canvas, TIME_STEP)?;
        } else {
            example.frame(canvas, TIME_STEP.min(remaining))?;
        }
    }
    Ok(())
}

fn write_screenshot<E: Example>(
    path: &Path,
    flags: &CanvasFlags,
    draw: impl FnOnce(&Canvas) -> Result<E>,
) -> Result<()> {
    let size = flags.size;
    // The headless target has one sample a pixel, so smooth edges come from a larger picture.
    let supersamples = E::SAMPLES > 1 && size.width.max(size.height) <= LARGEST_SUPERSAMPLED_SIDE;
    let drawn_size = if supersamples { Size::new(2 * size.width, 2 * size.height) } else { size };

    let (canvas, headless) = Canvas::headless(drawn_size, flags.context)?;
    let backdrop = draw(&canvas)?.backdrop();

    let pixels = headless.read_pixels();
    let drawn = RgbaImage::from_raw(drawn_size.width, drawn_size.height, pixels).unwrap_or_default();
    let picture = imageops::thumbnail(&drawn, size.width, size.height);
    output::write_png(path, &picture, backdrop)
}

/// Counts to `frames`, with a progress bar if standard error is a terminal.
pub fn with_progress(frames: u32) -> impl Iterator<Item = u32> {
    indicatif::ProgressBar::new(frames.into()).wrap_iter(0..frames)
}
