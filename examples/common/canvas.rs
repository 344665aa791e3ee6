//! The GL context and the framebuffer that an example draws into.

use anyhow::Result;
use glow::HasContext;
use rigl::glam::{Vec4, vec4};
use rigl::{Config, Headless, Renderer};
use std::ffi::{CStr, c_void};
use std::rc::Rc;
use std::time::Duration;
use winit::dpi::PhysicalSize;
use winit::window::Window;

pub const BACKGROUND: Vec4 = vec4(0.16, 0.18, 0.21, 1.0);

/// A width and a height in pixels.
pub type Size = PhysicalSize<u32>;

/// Finds a GL function by its name.
pub type Loader = Box<dyn Fn(&CStr) -> *const c_void>;

#[derive(clap::Args, Clone, Copy)]
pub struct ContextFlags {
    /// Use OpenGL ES 3.0 or later instead of desktop OpenGL
    #[arg(long)]
    pub gles: bool,
}

/// A current GL context, with its framebuffer bound.
pub struct Canvas {
    pub gl: glow::Context,
    pub size: Size,
    pub window: Option<Rc<Window>>,
    pub loader: Loader,
    /// The real time from the window's last frame to this one. The time step that an example gets is capped.
    pub frame_time: Duration,
}

impl Canvas {
    /// `loader` must belong to a context that stays current for as long as the program draws.
    pub(super) fn new(loader: Loader, size: Size, window: Option<Rc<Window>>) -> Self {
        // SAFETY: both callers have just made their context current.
        let gl = unsafe { glow::Context::from_loader_function_cstr(&loader) };
        Self { gl, size, window, loader, frame_time: Duration::ZERO }
    }

    /// A canvas with no window, and the context behind it.
    pub fn headless(size: Size, flags: ContextFlags) -> Result<(Self, Rc<Headless>)> {
        let open = if flags.gles { Headless::new_es } else { Headless::new };
        let headless = Rc::new(open(size.width, size.height)?);
        let context = headless.clone();
        let loader: Loader = Box::new(move |name| context.get_proc_address(name));
        Ok((Self::new(loader, size, None), headless))
    }

    pub fn renderer(&self, config: Config) -> Result<Renderer> {
        // SAFETY: a program has one canvas, whose context stays current.
        let renderer = unsafe { Renderer::new(&self.loader, config) }?;
        Ok(renderer)
    }

    /// Puts a new renderer in the place of `renderer`, which a failure leaves as it was.
    pub fn replace_renderer(&self, renderer: &mut Renderer, config: Config) -> Result<()> {
        let new = self.renderer(config)?;
        let old = std::mem::replace(renderer, new);
        old.destroy();
        Ok(())
    }

    pub fn aspect(&self) -> f32 {
        self.size.width as f32 / self.size.height as f32
    }

    /// Clears the bound framebuffer, and sets the viewport to the whole canvas.
    pub fn clear(&self, color: Vec4) {
        let [red, green, blue, alpha] = color.to_array();
        // SAFETY: the context is current.
        unsafe {
            self.gl.viewport(0, 0, self.size.width as i32, self.size.height as i32);
            self.gl.clear_color(red, green, blue, alpha);
            self.gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
        }
    }
}
