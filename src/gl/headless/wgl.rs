//! A context on Windows, where each needs a window. This one is never shown.

use super::dialect::Dialect;
use glutin::api::wgl::config::Config;
use glutin::api::wgl::context::PossiblyCurrentContext;
use glutin::api::wgl::display::Display;
use glutin::api::wgl::surface::Surface;
use glutin::context::NotCurrentGlContext;
use glutin::display::GlDisplay;
use glutin::surface::{SurfaceAttributesBuilder, WindowSurface};
use raw_window_handle::{RawWindowHandle, Win32WindowHandle, WindowsDisplayHandle};
use std::error::Error;
use std::num::{NonZeroIsize, NonZeroU32};
use std::{io, ptr};
use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    CS_OWNDC, CreateWindowExW, DefWindowProcW, DestroyWindow, RegisterClassW, WNDCLASSW, WS_POPUP,
};

/// Fields drop in this order: the context and the surface need the window.
pub(super) struct Opened {
    pub display: Display,
    _context: PossiblyCurrentContext,
    _surface: Surface<WindowSurface>,
    _config: Config,
    _window: HiddenWindow,
}

pub(super) fn open(dialect: Dialect) -> Result<Opened, Box<dyn Error>> {
    let window = HiddenWindow::new()?;
    let handle = RawWindowHandle::Win32(window.0);
    let template = dialect.config().compatible_with_native_window(handle).build();
    let one_pixel =
        SurfaceAttributesBuilder::<WindowSurface>::new().build(handle, NonZeroU32::MIN, NonZeroU32::MIN);

    // SAFETY: the window outlives all that is made from it.
    unsafe {
        let display = Display::new(WindowsDisplayHandle::new().into(), Some(handle))?;
        let config = display.find_configs(template)?.next().ok_or("WGL has no pixel format")?;
        let surface = display.create_window_surface(&config, &one_pixel)?;
        let context =
            dialect.create(|attributes| display.create_context(&config, &attributes.build(Some(handle))))?;
        Ok(Opened {
            display,
            _context: context.make_current(&surface)?,
            _surface: surface,
            _config: config,
            _window: window,
        })
    }
}

struct HiddenWindow(Win32WindowHandle);

impl HiddenWindow {
    fn new() -> io::Result<Self> {
        let class_name = windows_sys::w!("rigl headless");
        // SAFETY: the name is static, and zero is valid for the other fields of the class.
        let (instance, window) = unsafe {
            let instance = GetModuleHandleW(ptr::null());
            let class = WNDCLASSW {
                style: CS_OWNDC,
                lpfnWndProc: Some(DefWindowProcW),
                hInstance: instance,
                lpszClassName: class_name,
                ..std::mem::zeroed()
            };
            // This fails for every window but the first, since the class is there already.
            RegisterClassW(&class);
            (
                instance,
                CreateWindowExW(0, class_name, class_name, WS_POPUP, 0, 0, 1, 1, 0, 0, instance, ptr::null()),
            )
        };

        let window = NonZeroIsize::new(window).ok_or_else(io::Error::last_os_error)?;
        let mut handle = Win32WindowHandle::new(window);
        handle.hinstance = NonZeroIsize::new(instance);
        Ok(Self(handle))
    }
}

impl Drop for HiddenWindow {
    fn drop(&mut self) {
        // SAFETY: the window is this value's own, and nothing uses it any more.
        unsafe { DestroyWindow(self.0.hwnd.get()) };
    }
}
