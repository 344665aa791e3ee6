//! The control block that a host holds for one character.

pub(super) mod animation_layer;
mod appearance;
mod controls;
mod history;
mod ik;
pub(super) mod instance;
pub(super) mod playback;
pub(super) mod queries;
pub(super) mod reports;
mod set_model;
pub(super) mod tracking;
