//! A GL context with no window.

mod context;
#[cfg_attr(target_os = "macos", expect(dead_code, reason = "glutin makes no context there"))]
mod dialect;
#[cfg_attr(target_os = "macos", path = "cgl.rs")]
#[cfg_attr(windows, path = "wgl.rs")]
#[cfg_attr(not(any(windows, target_os = "macos")), path = "egl.rs")]
mod system;

pub use context::Headless;
