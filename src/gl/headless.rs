//! A GL context with no window.

use super::created;
use crate::error::ensure;
use crate::{Error, ErrorKind, Result};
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
    size: [i32; 2],
}

impl Headless {
    /// Makes the context, and binds its target and viewport.
    pub fn new(width: u32, height: u32) -> Result<Self> {
        let context = open_context().map_err(|cause| {
            let advice = "on Debian or Ubuntu, install libegl1, libegl-mesa0 and libgl1-mesa-dri";
            Error::new(
                ErrorKind::Unsupported,
                format_args!("no headless OpenGL 3.3 context: {cause}; {advice}"),
            )
        })?;
        // SAFETY: the context was just made current, and none of these calls takes a pointer.
        unsafe {
            let gl =
                glow::Context::from_loader_function_cstr(|name| context.display().get_proc_address(name));
            super::capabilities::require_gl_33(Some(&gl.get_parameter_string(glow::VERSION)))?;
            let largest = gl.get_parameter_i32(glow::MAX_RENDERBUFFER_SIZE) as u32;
            ensure!(
                width.min(height) > 0 && width.max(height) <= largest,
                "{width}x{height}: each side must be 1 to {largest} pixels"
            );
            let size = [width as i32, height as i32];
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(created(gl.create_framebuffer())?));
            for (format, attachment) in [
                (glow::RGBA8, glow::COLOR_ATTACHMENT0),
                (glow::DEPTH24_STENCIL8, glow::DEPTH_STENCIL_ATTACHMENT),
            ] {
                let storage = Some(created(gl.create_renderbuffer())?);
                gl.bind_renderbuffer(glow::RENDERBUFFER, storage);
                gl.renderbuffer_storage(glow::RENDERBUFFER, format, size[0], size[1]);
                gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, attachment, glow::RENDERBUFFER, storage);
            }
            gl.viewport(0, 0, size[0], size[1]);
            Ok(Self { gl, context, size })
        }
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
        let [width, height] = self.size;
        let mut pixels = vec![0; width as usize * height as usize * 4];
        // SAFETY: with this pack state, the rows fill `pixels` exactly.
        unsafe {
            self.gl.bind_buffer(glow::PIXEL_PACK_BUFFER, None);
            self.gl.pixel_store_i32(glow::PACK_ALIGNMENT, 4);
            for name in [glow::PACK_ROW_LENGTH, glow::PACK_SKIP_PIXELS, glow::PACK_SKIP_ROWS] {
                self.gl.pixel_store_i32(name, 0);
            }
            let into = glow::PixelPackData::Slice(Some(&mut pixels));
            self.gl.read_pixels(0, 0, width, height, glow::RGBA, glow::UNSIGNED_BYTE, into);
        }
        pixels.rchunks_exact(width as usize * 4).collect::<Vec<_>>().concat()
    }
}

#[cfg(target_vendor = "apple")]
fn open_context() -> Result<PossiblyCurrentContext, String> {
    Err("this platform has no EGL".into())
}

/// The first EGL device that gives a context.
#[cfg(not(target_vendor = "apple"))]
fn open_context() -> Result<PossiblyCurrentContext, String> {
    use glutin::api::egl::{device::Device, display::Display};
    use glutin::config::{Api, ConfigSurfaceTypes, ConfigTemplateBuilder};
    use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, Version};

    let open = |device: &Device| -> Result<_, Box<dyn std::error::Error>> {
        let template =
            ConfigTemplateBuilder::new().with_surface_type(ConfigSurfaceTypes::empty()).with_api(Api::OPENGL);
        let api = ContextApi::OpenGl(Some(Version::new(3, 3)));
        let attributes = ContextAttributesBuilder::new().with_context_api(api).with_profile(GlProfile::Core);
        // SAFETY: no native display or window is passed, so none can dangle.
        unsafe {
            let display = Display::with_device(device, None)?;
            let config = display.find_configs(template.build())?.next().ok_or("the device has no OpenGL")?;
            // An older context is of use only to say what the driver has.
            let older = ContextAttributesBuilder::new()
                .with_context_api(ContextApi::OpenGl(Some(Version::new(2, 1))));
            let create = |attributes: ContextAttributesBuilder| {
                display.create_context(&config, &attributes.build(None))
            };
            Ok(create(attributes).or_else(|_| create(older))?.make_current_surfaceless()?)
        }
    };
    let mut cause = String::from("EGL lists no device");
    for device in Device::query_devices().map_err(|error| error.to_string())? {
        match open(&device) {
            Ok(context) => return Ok(PossiblyCurrentContext::Egl(context)),
            Err(error) => cause = error.to_string(),
        }
    }
    Err(cause)
}
