//! A GL context with no window.

use super::capabilities::require_gl_33;
use super::checks::created;
use super::objects::texture::RGBA8_BYTES;
use crate::error::{Error, ErrorKind, Result, ensure};
use glow::HasContext;
use glutin::context::PossiblyCurrentContext;
use glutin::display::{GetGlDisplay, GlDisplay};
use std::ffi::{CStr, c_void};

/// A core context of OpenGL 3.3 or later with an RGBA8, depth and stencil target, made through EGL.
///
/// It is current on its thread until it is dropped or another is made there.
pub struct Headless {
    gl: glow::Context,
    context: PossiblyCurrentContext,
    width: i32,
    height: i32,
}

impl Headless {
    /// Makes the context, and binds its target and viewport.
    pub fn new(width: u32, height: u32) -> Result<Self> {
        let context = egl::open_context().map_err(|cause| {
            let advice = "on Debian or Ubuntu, install libegl1, libegl-mesa0 and libgl1-mesa-dri";
            let message = format!("no headless OpenGL 3.3 context: {cause}; {advice}");
            Error::new(ErrorKind::Unsupported, message)
        })?;

        let loader = |name: &CStr| context.display().get_proc_address(name);
        // SAFETY: the context was just made current.
        let gl = unsafe { glow::Context::from_loader_function_cstr(loader) };
        // SAFETY: every context has this string.
        let version = unsafe { gl.get_parameter_string(glow::VERSION) };
        require_gl_33(Some(&version))?;

        // SAFETY: this name has a single value.
        let largest = unsafe { gl.get_parameter_i32(glow::MAX_RENDERBUFFER_SIZE) } as u32;
        ensure!(
            width.min(height) > 0 && width.max(height) <= largest,
            "{width}x{height}: each side must be 1 to {largest} pixels"
        );

        let headless = Self { gl, context, width: width as i32, height: height as i32 };
        headless.create_target()?;
        Ok(headless)
    }

    /// The address of a GL function, for [`Renderer::new`](crate::Renderer::new).
    pub fn get_proc_address(&self, name: &CStr) -> *const c_void {
        self.context.display().get_proc_address(name)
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

#[cfg(target_vendor = "apple")]
mod egl {
    use glutin::context::PossiblyCurrentContext;

    pub fn open_context() -> Result<PossiblyCurrentContext, String> {
        Err("this platform has no EGL".into())
    }
}

#[cfg(not(target_vendor = "apple"))]
mod egl {
    use glutin::api::egl::device::Device;
    use glutin::api::egl::display::Display;
    use glutin::config::{Api, ConfigSurfaceTypes, ConfigTemplateBuilder};
    use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, PossiblyCurrentContext, Version};
    use glutin::display::GlDisplay;
    use std::error::Error;

    /// A current context on the first EGL device that gives one.
    pub fn open_context() -> Result<PossiblyCurrentContext, String> {
        let devices = Device::query_devices().map_err(|error| error.to_string())?;

        let mut cause = String::from("EGL lists no device");
        for device in devices {
            match open_device(&device) {
                Ok(context) => return Ok(context),
                Err(error) => cause = error.to_string(),
            }
        }
        Err(cause)
    }

    fn open_device(device: &Device) -> Result<PossiblyCurrentContext, Box<dyn Error>> {
        let template = ConfigTemplateBuilder::new()
            .with_surface_type(ConfigSurfaceTypes::empty())
            .with_api(Api::OPENGL)
            .build();
        let core = opengl(3, 3).with_profile(GlProfile::Core).build(None);
        // An older context is of use only to say what the driver has.
        let older = opengl(2, 1).build(None);

        // SAFETY: no native display or window is passed, so none can dangle.
        let context = unsafe {
            let display = Display::with_device(device, None)?;
            let config = display.find_configs(template)?.next().ok_or("the device has no OpenGL")?;
            match display.create_context(&config, &core) {
                Ok(context) => context,
                Err(_) => display.create_context(&config, &older)?,
            }
        };
        Ok(PossiblyCurrentContext::Egl(context.make_current_surfaceless()?))
    }

    fn opengl(major: u8, minor: u8) -> ContextAttributesBuilder {
        ContextAttributesBuilder::new().with_context_api(ContextApi::OpenGl(Some(Version::new(major, minor))))
    }
}
