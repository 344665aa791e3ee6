//! A context on an EGL device, which needs no display server.

use super::dialect::Dialect;
use glutin::api::egl::context::PossiblyCurrentContext;
use glutin::api::egl::device::Device;
use glutin::api::egl::display::Display;
use glutin::config::ConfigSurfaceTypes;
use glutin::context::PossiblyCurrentGlContext;
use glutin::display::{GetGlDisplay, GlDisplay};
use std::error::Error;

const ADVICE: &str = "on Debian or Ubuntu, install libegl1, libegl-mesa0 and libgl1-mesa-dri";

pub(super) struct Opened {
    pub display: Display,
    context: PossiblyCurrentContext,
}

impl Drop for Opened {
    /// EGL frees no context that is still current.
    fn drop(&mut self) {
        if self.context.is_current() {
            _ = self.context.make_not_current_in_place();
        }
    }
}

/// A current context on the first device that gives one. Hardware comes first, unless Mesa's switch asks for software.
pub(super) fn open(dialect: Dialect) -> Result<Opened, Box<dyn Error>> {
    let mut devices = Vec::from_iter(Device::query_devices().map_err(|error| format!("{error}; {ADVICE}"))?);
    let wants_software =
        std::env::var("LIBGL_ALWAYS_SOFTWARE").is_ok_and(|value| matches!(&*value, "1" | "true"));
    devices.sort_by_key(|device| device.extensions().contains("EGL_MESA_device_software") != wants_software);

    let mut cause = String::from("EGL lists no device");
    for device in devices {
        match open_device(&device, dialect) {
            Ok(context) => return Ok(Opened { display: context.display(), context }),
            Err(error) => cause = error.to_string(),
        }
    }
    Err(format!("{cause}; {ADVICE}").into())
}

fn open_device(device: &Device, dialect: Dialect) -> Result<PossiblyCurrentContext, Box<dyn Error>> {
    let template = dialect.config().with_surface_type(ConfigSurfaceTypes::empty()).build();

    // SAFETY: no native display or window is passed, so none can dangle.
    let context = unsafe {
        let display = Display::with_device(device, None)?;
        let config = display.find_configs(template)?.next().ok_or("the device does not offer it")?;
        dialect.create(|attributes| display.create_context(&config, &attributes.build(None)))?
    };
    Ok(context.make_current_surfaceless()?)
}
