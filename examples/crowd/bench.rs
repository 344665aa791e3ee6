//! `--bench`: times frames without a window, and prints one JSON line.

use crate::common::canvas::{BACKGROUND, Canvas};
use crate::common::example::Example;
use crate::common::flags::{Bones, spelling};
use crate::common::runner::{TIME_STEP, with_progress};
use crate::crowd::Crowd;
use crate::flags::Flags;
use anyhow::Result;
use rigl::Headless;
use serde_json::json;
use std::time::{Duration, Instant};

const WARM_UP_FRAMES: u32 = 10;
const MOST_TIMER_FRAMES: u32 = 10;

/// What was measured in the frames after the warm-up.
#[derive(Default)]
struct Timings {
    frame_times: Vec<Duration>,
    cpu_times: Vec<Duration>,
    stalls: usize,
}

pub fn run(flags: &Flags, create: impl FnOnce(&Canvas) -> Result<Crowd>) -> Result<()> {
    let (canvas, context) = Canvas::headless(flags.canvas.size, flags.canvas.context)?;
    let mut crowd = create(&canvas)?;
    crowd.advance(flags.canvas.time)?;

    let timings = time_frames(&mut crowd, &canvas, &context, flags.frames)?;
    // Timing the GPU replaces the renderer, so these are read first.
    let stats = crowd.renderer.stats().clone();
    let bones = Bones::in_use(&crowd.renderer);
    let peak_rss_mb = peak_rss_mb();
    let gpu_times = time_gpu(&mut crowd, &canvas, &context, flags.frames)?;
    let (major, minor) = crowd.renderer.capabilities().version;

    let mut report = json!({
        "frame_ms": median_ms(timings.frame_times),
        "cpu_ms": median_ms(timings.cpu_times),
        "gpu_ms": median_ms(gpu_times),
        "scene": spelling(&flags.scene),
        "count": flags.count,
        "visible": stats.visible,
        "draw_calls": stats.draw_calls,
        "triangles": stats.triangles,
        "stalls": timings.stalls,
        "bones": spelling(&bones),
        "upload": spelling(&flags.render.upload),
        "renderer": crowd.renderer.capabilities().renderer,
        "version": format!("{major}.{minor}"),
        "peak_rss_mb": peak_rss_mb,
    });
    if flags.render.prepass {
        report["speckle"] = count_speckle(&mut crowd, &canvas, &context)?.into();
    }
    println!("{report}");
    Ok(())
}

fn time_frames(crowd: &mut Crowd, canvas: &Canvas, context: &Headless, frames: u32) -> Result<Timings> {
    let mut timings = Timings::default();
    for frame in with_progress(frames.saturating_add(WARM_UP_FRAMES)) {
        let started = Instant::now();
        crowd.frame(canvas, TIME_STEP)?;
        context.finish();

        if frame >= WARM_UP_FRAMES {
            timings.frame_times.push(started.elapsed());
            timings.cpu_times.push(crowd.cpu_time());
            timings.stalls += crowd.renderer.stats().stalls;
        }
    }
    Ok(timings)
}

/// Timer queries have a cost of their own, so they get frames of their own.
fn time_gpu(crowd: &mut Crowd, canvas: &Canvas, context: &Headless, frames: u32) -> Result<Vec<Duration>> {
    let mut config = crowd.renderer.config().clone();
    config.gpu_timing = true;
    canvas.replace_renderer(&mut crowd.renderer, config)?;

    let mut gpu_times = Vec::new();
    for frame in 0..WARM_UP_FRAMES + frames.min(MOST_TIMER_FRAMES) {
        crowd.frame(canvas, TIME_STEP)?;
        context.finish();
        if let Some(gpu_time) = crowd.renderer.stats().gpu_time.filter(|_| frame >= WARM_UP_FRAMES) {
            gpu_times.push(gpu_time);
        }
    }
    Ok(gpu_times)
}

/// The pixels that show a character without the depth pre-pass, and the background with it.
fn count_speckle(crowd: &mut Crowd, canvas: &Canvas, context: &Headless) -> Result<usize> {
    canvas.clear(BACKGROUND);
    let background = context.read_pixels();
    let mut is_background = |depth_prepass: bool| -> Result<Vec<bool>> {
        let mut config = crowd.renderer.config().clone();
        config.depth_prepass = depth_prepass;
        canvas.replace_renderer(&mut crowd.renderer, config)?;
        crowd.frame(canvas, 0.0)?;
        Ok(context.read_pixels().chunks(4).map(|pixel| pixel == &background[..4]).collect())
    };
    let (with, without) = (is_background(true)?, is_background(false)?);
    Ok(with.into_iter().zip(without).filter(|&(with, without)| with && !without).count())
}

/// Rounded down to a microsecond.
fn median_ms(mut times: Vec<Duration>) -> Option<f64> {
    times.sort();
    let median = times.get(times.len() / 2)?;
    Some(median.as_micros() as f64 / 1000.0)
}

/// The process's peak resident memory, to the nearest megabyte. It is known on Linux only.
fn peak_rss_mb() -> Option<u64> {
    const KB_PER_MB: u64 = 1024;

    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let value = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    let kilobytes: u64 = value.split_whitespace().next()?.parse().ok()?;
    Some((kilobytes + KB_PER_MB / 2) / KB_PER_MB)
}
