//! Finds the functions of the current context, for a host that keeps its loader to itself.

use crate::error::{Error, ErrorKind, Result};
use libloading::Library;
use std::ffi::{CStr, c_char, c_void};
use std::mem::ManuallyDrop;

type GetCurrentContext = unsafe extern "system" fn() -> *const c_void;
type GetProcAddress = unsafe extern "system" fn(*const c_char) -> *const c_void;

/// A system library that makes contexts.
struct Interface {
    library: &'static str,
    get_current_context: &'static [u8],
    /// Without it, the library exports every function.
    get_proc_address: Option<&'static [u8]>,
}

impl Interface {
    const fn egl(library: &'static str) -> Self {
        Self {
            library,
            get_current_context: b"eglGetCurrentContext",
            get_proc_address: Some(b"eglGetProcAddress"),
        }
    }
}

const INTERFACES: &[Interface] = if cfg!(windows) {
    &[
        Interface {
            library: "opengl32.dll",
            get_current_context: b"wglGetCurrentContext",
            get_proc_address: Some(b"wglGetProcAddress"),
        },
        Interface::egl("libEGL.dll"),
    ]
} else if cfg!(target_os = "macos") {
    &[Interface {
        library: "/System/Library/Frameworks/OpenGL.framework/OpenGL",
        get_current_context: b"CGLGetCurrentContext",
        get_proc_address: None,
    }]
} else {
    &[
        Interface::egl("libEGL.so.1"),
        Interface::egl("libEGL.so"),
        Interface {
            library: "libGL.so.1",
            get_current_context: b"glXGetCurrentContext",
            get_proc_address: Some(b"glXGetProcAddressARB"),
        },
    ]
};

pub(crate) struct SystemLoader {
    /// It is never unloaded, since the renderer keeps the functions.
    library: ManuallyDrop<Library>,
    get_proc_address: Option<GetProcAddress>,
}

impl SystemLoader {
    pub fn of_current_context() -> Result<Self> {
        let no_context = || Error::new(ErrorKind::Driver, "no GL context is current on this thread");
        INTERFACES.iter().find_map(Self::if_current).ok_or_else(no_context)
    }

    fn if_current(interface: &Interface) -> Option<Self> {
        // SAFETY: these are the system's GL libraries, and both functions have the prototypes of their specifications.
        unsafe {
            let library = Library::new(interface.library).ok()?;
            let get_current_context =
                *library.get::<GetCurrentContext>(interface.get_current_context).ok()?;
            if get_current_context().is_null() {
                return None;
            }
            let get_proc_address = match interface.get_proc_address {
                Some(name) => Some(*library.get::<GetProcAddress>(name).ok()?),
                None => None,
            };
            Some(Self { library: ManuallyDrop::new(library), get_proc_address })
        }
    }

    /// Null if there is no such function.
    pub fn address_of(&self, name: &CStr) -> *const c_void {
        // SAFETY: the name ends in NUL.
        let loaded = self.get_proc_address.map_or(std::ptr::null(), |load| unsafe { load(name.as_ptr()) });
        // WGL leaves the functions of GL 1.1 to the library, and some of its drivers say so with -1 to 3 instead of null.
        if !(-1..=3).contains(&(loaded as isize)) {
            return loaded;
        }
        // SAFETY: only the symbol's address is read.
        let exported = unsafe { self.library.get::<*const c_void>(name.to_bytes_with_nul()) };
        exported.map_or(std::ptr::null(), |address| *address)
    }
}
