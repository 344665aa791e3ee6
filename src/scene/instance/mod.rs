//! The control block that a host holds for one character.

pub(crate) mod appearance;
pub(crate) mod avatar;
mod controls;
pub(crate) mod deformed;
pub(crate) mod effect;
pub(crate) mod extras;
pub(crate) mod freeze;
pub(crate) mod history;
pub(crate) mod ik;
pub(crate) mod layer;
pub(crate) mod playback;
pub(crate) mod queries;
pub(crate) mod reports;
pub(crate) mod state;
pub(crate) mod whole_pose;
