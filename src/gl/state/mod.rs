//! Changes to the context's state, and putting the host's state back.

mod access;
pub(super) mod guard;
pub(super) mod journal;
pub(super) mod raster;
pub(super) mod setting;
