//! A context on macOS, straight from CGL. glutin's goes through the main thread's queue, which no test harness serves.

use super::dialect::Dialect;
use cgl::{
    CGLChoosePixelFormat, CGLContextObj, CGLCreateContext, CGLDestroyContext, CGLDestroyPixelFormat,
    CGLError, CGLGetCurrentContext, CGLSetCurrentContext, kCGLNoError, kCGLPFAAllowOfflineRenderers,
    kCGLPFAOpenGLProfile,
};
use glutin::api::cgl::display::Display;
use raw_window_handle::AppKitDisplayHandle;
use std::error::Error;
use std::ptr;

/// `kCGLOGLPVersion_3_2_Core`, which gives the newest core context that the driver has.
const CORE_PROFILE: i32 = 0x3200;

pub(super) struct Opened {
    pub display: Display,
    context: CGLContextObj,
}

pub(super) fn open(dialect: Dialect) -> Result<Opened, Box<dyn Error>> {
    if let Dialect::Es = dialect {
        return Err("macOS does not offer it".into());
    }
    let attributes = [kCGLPFAOpenGLProfile, CORE_PROFILE, kCGLPFAAllowOfflineRenderers, 0];
    let mut format = ptr::null_mut();
    let mut format_count = 0;
    let mut context = ptr::null_mut();

    // SAFETY: the attributes end in 0, and each result has a variable. The display handle is empty.
    unsafe {
        let display = Display::new(AppKitDisplayHandle::new().into())?;
        check(CGLChoosePixelFormat(attributes.as_ptr(), &mut format, &mut format_count))?;
        if format.is_null() {
            return Err("CGL has no core profile".into());
        }
        let created = CGLCreateContext(format, ptr::null_mut(), &mut context);
        CGLDestroyPixelFormat(format);
        check(created)?;

        let opened = Opened { display, context };
        check(CGLSetCurrentContext(context))?;
        Ok(opened)
    }
}

impl Drop for Opened {
    fn drop(&mut self) {
        // SAFETY: the context is this value's own.
        unsafe {
            if CGLGetCurrentContext() == self.context {
                CGLSetCurrentContext(ptr::null_mut());
            }
            CGLDestroyContext(self.context);
        }
    }
}

fn check(status: CGLError) -> Result<(), String> {
    if status == kCGLNoError { Ok(()) } else { Err(format!("CGL error {status}")) }
}
