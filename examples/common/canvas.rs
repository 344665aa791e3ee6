//! Runs an example in a window, or without one for a screenshot.

use super::{flags, output, window};
use anyhow::{Result, ensure};
use glow::HasContext;
use rigl::{Config, Headless, Renderer};
use std::ffi::{CStr, c_void};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;
use winit::event::WindowEvent;
use winit::window::Window;

pub const STEP: f32 = 1.0 / 60.0;
pub const BACKGROUND: [f32; 4] = [0.16, 0.18, 0.21, 1.0];

#[derive(clap::Args, Clone)]
pub struct StageFlags {
    /// Write one picture instead of opening a window; needs no display
    #[arg(long, value_name = "F.png")]
    pub screenshot: Option<PathBuf>,
    /// The size of the window or picture
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = flags::size)]
    pub size: [u32; 2],
    /// Start at this time
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = flags::seconds, allow_negative_numbers = true)]
    pub time: f32,
}

/// An example's side of the frame loop.
pub trait Show {
    /// The samples per pixel that the window should have.
    const SAMPLES: u8 = 4;

    /// Moves on by `seconds` and draws.
    fn frame(&mut self, stage: &Stage, seconds: f32) -> Result<()>;

    /// Called once, when there is a window.
    fn attach(&mut self, _stage: &Stage, _events: &winit::event_loop::ActiveEventLoop) {}

    /// Whether keys are text for now, so that Escape must not close the window.
    fn is_typing(&self) -> bool {
        false
    }

    /// Reacts to the window.
    fn event(&mut self, _stage: &Stage, _event: &WindowEvent) {}
}

pub type Loader = Box<dyn Fn(&CStr) -> *const c_void>;

/// A current GL context, with its framebuffer bound.
pub struct Stage {
    pub gl: glow::Context,
    /// In pixels.
    pub size: [u32; 2],
    pub window: Option<Rc<Window>>,
    pub loader: Loader,
    /// The real time from the window's last frame to this one. The step that a show gets is capped.
    pub frame_time: Duration,
}

impl Stage {
    /// `loader` must belong to a context that stays current for as long as the program draws.
    pub(super) fn new(loader: Loader, size: [u32; 2], window: Option<Rc<Window>>) -> Self {
        // SAFETY: both callers have just made their context current.
        let gl = unsafe { glow::Context::from_loader_function_cstr(&loader) };
        Self { gl, size, window, loader, frame_time: Duration::ZERO }
    }

    pub fn headless(size: [u32; 2]) -> Result<(Self, Rc<Headless>)> {
        let headless = Rc::new(Headless::new(size[0], size[1])?);
        let context = headless.clone();
        Ok((Self::new(Box::new(move |name| context.get_proc_address(name)), size, None), headless))
    }

    pub fn renderer(&self, config: Config) -> Result<Renderer> {
        // SAFETY: a program has one stage, whose context stays current.
        Ok(unsafe { Renderer::new(&self.loader, config) }?)
    }

    pub fn aspect(&self) -> f32 {
        self.size[0] as f32 / self.size[1] as f32
    }

    /// Clears the bound framebuffer, and sets the viewport to the whole stage.
    pub fn clear(&self, [red, green, blue, alpha]: [f32; 4]) {
        // SAFETY: the context is current.
        unsafe {
            self.gl.viewport(0, 0, self.size[0] as i32, self.size[1] as i32);
            self.gl.clear_color(red, green, blue, alpha);
            self.gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
        }
    }
}

impl StageFlags {
    /// Draws every step up to `--time`, then writes the screenshot or carries on in a window.
    pub fn run<S: Show>(&self, title: &str, open: impl FnOnce(&Stage) -> Result<S>) -> Result<()> {
        ensure!((0.0..=3600.0).contains(&self.time), "--time is {}, and must be 0 to 3600", self.time);
        let open = |stage: &Stage| {
            let mut show = open(stage)?;
            show.frame(stage, 0.0)?;
            for step in with_progress((self.time / STEP - 1e-3).ceil() as u32) {
                show.frame(stage, STEP.min(self.time - step as f32 * STEP))?;
            }
            Ok(show)
        };
        let Some(path) = &self.screenshot else { return window::run(title, self.size, open) };
        // The headless target has one sample a pixel, so smooth edges come from a larger picture.
        let factor = if S::SAMPLES > 1 && self.size.iter().all(|&side| side <= 2048) { 2 } else { 1 };
        let (stage, headless) = Stage::headless(self.size.map(|side| side * factor))?;
        open(&stage)?;
        let drawn = image::RgbaImage::from_raw(stage.size[0], stage.size[1], headless.read_pixels())
            .unwrap_or_default();
        output::write_png(path, self.size, &image::imageops::thumbnail(&drawn, self.size[0], self.size[1]))
    }
}

/// Counts to `frames`, with a progress bar if standard error is a terminal.
pub fn with_progress(frames: u32) -> impl Iterator<Item = u32> {
    indicatif::ProgressBar::new(frames.into()).wrap_iter(0..frames)
}
