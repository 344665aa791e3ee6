//! How a context is reached and how its objects are named: by address and number, or through JavaScript.
//!
//! Both forms of `Platform` have the same methods for the rest of `gl`.

mod connection;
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

#[cfg(all(feature = "headless", not(target_arch = "wasm32")))]
pub(super) use loader::require_version;
pub(super) use names::{Name, Object};
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use native::{Platform, connect};
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use system_loader::SystemLoader;
#[cfg(target_arch = "wasm32")]
pub(crate) use web::{Platform, connect};

pub(crate) type Connection = connection::Connection<Platform>;
