//! The control block that a host holds for one character.

pub(crate) mod controls;
pub(crate) mod freeze;
pub(crate) mod ik;
pub(crate) mod layer;
pub(crate) mod playback;
pub(crate) mod posed;
pub(crate) mod state;
