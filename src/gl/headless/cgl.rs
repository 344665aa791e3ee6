//! A context on macOS, which needs no view.

use super::dialect::Dialect;
use glutin::api::cgl::context::PossiblyCurrentContext;
use glutin::api::cgl::display::Display;
use glutin::display::GlDisplay;
use raw_window_handle::AppKitDisplayHandle;
use std::error::Error;

pub(super) struct Opened {
    pub context: PossiblyCurrentContext,
}

pub(super) fn open(dialect: Dialect) -> Result<Opened, Box<dyn Error>> {
    // SAFETY: the handle is empty, and no window is passed, so none can dangle.
    let context = unsafe {
        let display = Display::new(AppKitDisplayHandle::new().into())?;
        let config =
            display.find_configs(dialect.config().build())?.next().ok_or("CGL has no pixel format")?;
        dialect.create(|attributes| display.create_context(&config, &attributes.build(None)))?
    };
    Ok(Opened { context: context.make_current_surfaceless()? })
}
