//! A GL context with no window.

#[cfg(target_os = "macos")]
mod cgl;
mod context;
#[cfg_attr(target_os = "macos", expect(dead_code, reason = "glutin makes no context there"))]
mod dialect;
#[cfg(not(any(windows, target_os = "macos")))]
mod egl;
#[cfg(windows)]
mod wgl;

pub use context::Headless;
