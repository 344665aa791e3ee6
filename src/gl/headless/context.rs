//! The context and its target.

#[cfg(target_os = "macos")]
use super::cgl::{Opened, open};
use super::dialect::Dialect;
#[cfg(not(any(windows, target_os = "macos")))]
use super::egl::{Opened, open};
#[cfg(windows)]
use super::wgl::{Opened, open};
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::gl::gl::created;
use crate::gl::platform::require_version;
use crate::gl::texture::RGBA8_BYTES;
use glow::HasContext;
use glutin::display::GlDisplay;
use std::ffi::{CStr, c_void};

/// A context with an RGBA8, depth and stencil target, and no window that can be seen. It is made through CGL on
/// macOS, through WGL on Windows, and through EGL elsewhere.
///
/// It is current on its thread until it is dropped or another is made there.
pub struct Headless {
    gl: glow::Context,
    opened: Opened,
    width: i32,
    height: i32,
}

impl Headless {
    /// Makes a core context of OpenGL 3.3 or later, and binds its target and viewport.
    pub fn new(width: u32, height: u32) -> Result<Self> {
        Self::with_dialect(Dialect::Desktop, width, height)
    }

    /// [`new`](Self::new) for a context of OpenGL ES 3.0 or later, which macOS lacks.
    pub fn new_es(width: u32, height: u32) -> Result<Self> {
        Self::with_dialect(Dialect::Es, width, height)
    }

    fn with_dialect(dialect: Dialect, width: u32, height: u32) -> Result<Self> {
        let opened = open(dialect).map_err(|cause| {
            Error::new(
                ErrorKind::Unsupported,
                format_args!("no headless {} context: {cause}", dialect.name()),
            )
        })?;

        let loader = |name: &CStr| opened.display.get_proc_address(name);
        // SAFETY: the context was just made current.
        let gl = unsafe { glow::Context::from_loader_function_cstr(loader) };
        // SAFETY: every context has this string.
        let version = unsafe { gl.get_parameter_string(glow::VERSION) };
        require_version(Some(&version))?;

        // SAFETY: this name has a single value.
        let largest = unsafe { gl.get_parameter_i32(glow::MAX_RENDERBUFFER_SIZE) } as u32;
        ensure!(
            width.min(height) > 0 && width.max(height) <= largest,
            "{width}x{height}: each side must be 1 to {largest} pixels"
        );

        let headless = Self { gl, opened, width: width as i32, height: height as i32 };
        headless.create_target()?;
        Ok(headless)
    }

    /// The address of a GL function, for [`Renderer::new`](crate::Renderer::new).
    pub fn get_proc_address(&self, name: &CStr) -> *const c_void {
        self.opened.display.get_proc_address(name)
    }

    /// Clears the bound framebuffer's colour to `rgba`, and its depth.
    pub fn clear(&self, rgba: glam::Vec4) {
        let [red, green, blue, alpha] = rgba.to_array();
        // SAFETY: takes no pointer.
        unsafe {
            self.gl.clear_color(red, green, blue, alpha);
            self.gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
        }
    }

    /// Waits until everything has been drawn.
    pub fn finish(&self) {
        // SAFETY: takes no pointer.
        unsafe { self.gl.finish() };
    }

    /// The bound framebuffer as RGBA bytes, top row first. Resets the pixel pack state.
    pub fn read_pixels(&self) -> Vec<u8> {
        self.reset_pack_state();

        let row_bytes = self.width as usize * RGBA8_BYTES;
        let mut pixels = vec![0; row_bytes * self.height as usize];
        let into = glow::PixelPackData::Slice(Some(&mut pixels));
        // SAFETY: with the default pack state, the rows fill `pixels` exactly.
        unsafe { self.gl.read_pixels(0, 0, self.width, self.height, glow::RGBA, glow::UNSIGNED_BYTE, into) };

        // GL gives the bottom row first.
        let rows: Vec<&[u8]> = pixels.rchunks_exact(row_bytes).collect();
        rows.concat()
    }

    /// Makes and binds the framebuffer, and sets the viewport to all of it.
    fn create_target(&self) -> Result<()> {
        // SAFETY: takes no pointer.
        unsafe {
            let framebuffer = created(self.gl.create_framebuffer())?;
            self.gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
        }

        self.attach_renderbuffer(glow::COLOR_ATTACHMENT0, glow::RGBA8)?;
        self.attach_renderbuffer(glow::DEPTH_STENCIL_ATTACHMENT, glow::DEPTH24_STENCIL8)?;

        // SAFETY: takes no pointer.
        unsafe { self.gl.viewport(0, 0, self.width, self.height) };
        Ok(())
    }

    fn attach_renderbuffer(&self, attachment: u32, format: u32) -> Result<()> {
        let gl = &self.gl;
        // SAFETY: none of these calls takes a pointer.
        unsafe {
            let renderbuffer = created(gl.create_renderbuffer())?;
            gl.bind_renderbuffer(glow::RENDERBUFFER, Some(renderbuffer));
            gl.renderbuffer_storage(glow::RENDERBUFFER, format, self.width, self.height);
            gl.framebuffer_renderbuffer(
                glow::FRAMEBUFFER,
                attachment,
                glow::RENDERBUFFER,
                Some(renderbuffer),
            );
        }
        Ok(())
    }

    /// Makes reads go to memory, in tight rows.
    fn reset_pack_state(&self) {
        // SAFETY: none of these calls takes a pointer.
        unsafe {
            self.gl.bind_buffer(glow::PIXEL_PACK_BUFFER, None);
            self.gl.pixel_store_i32(glow::PACK_ALIGNMENT, 4);
            for parameter in [glow::PACK_ROW_LENGTH, glow::PACK_SKIP_PIXELS, glow::PACK_SKIP_ROWS] {
                self.gl.pixel_store_i32(parameter, 0);
            }
        }
    }
}
