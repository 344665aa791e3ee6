//! Starts a renderer on a context that has a loader.

use super::config::Config;
use super::renderer::Renderer;
use crate::error::Result;
use crate::gl::{Gl, SystemLoader};
use std::ffi::{CStr, c_void};

impl Renderer {
    /// Makes a renderer for the current context, which must have desktop OpenGL 3.3 or OpenGL ES 3.0, or later.
    /// In a browser, call `Renderer::from_webgl2`.
    ///
    /// # Safety
    /// `get_proc_address` must give the functions of a GL context, and that context must be current
    /// on this thread during this call and every later call on the renderer or its frames.
    #[expect(unsafe_code, reason = "the host vouches for its context")]
    pub unsafe fn new(
        mut get_proc_address: impl FnMut(&CStr) -> *const c_void,
        config: Config,
    ) -> Result<Self> {
        // SAFETY: this function's contract is the same.
        let gl = unsafe { Gl::from_loader(&mut get_proc_address) }?;
        Self::with_gl(gl, config)
    }

    /// [`new`](Self::new) for an engine that does not hand out its loader. rigl asks the system's EGL, GLX, WGL or CGL for
    /// the functions of the current context.
    ///
    /// # Safety
    /// That context must be current on this thread during every later call on the renderer or its frames.
    #[expect(unsafe_code, reason = "the host vouches for its context")]
    pub unsafe fn for_current_context(config: Config) -> Result<Self> {
        let loader = SystemLoader::of_current_context()?;
        // SAFETY: the loader is that of the current context, and the caller vouches for the rest.
        unsafe { Self::new(|name| loader.address_of(name), config) }
    }
}
