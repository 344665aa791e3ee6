//! How a context is reached and how its objects are named: by address and number, or through JavaScript.
//!
//! Both forms of `Platform` have the same methods for the rest of `gl`.

pub(super) mod functions;
#[cfg(not(target_arch = "wasm32"))]
mod loader;
mod names;
#[cfg(not(target_arch = "wasm32"))]
mod native;
#[cfg(not(target_arch = "wasm32"))]
mod system_loader;
#[cfg(target_arch = "wasm32")]
mod web;

#[cfg(not(target_arch = "wasm32"))]
pub(super) use loader::{Loader, load_functions, require_version, version_string};
pub(super) use names::{Name, Object};
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use native::Platform;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use system_loader::SystemLoader;
#[cfg(target_arch = "wasm32")]
pub(crate) use web::Platform;
