//! Vertices that are deformed once and drawn by every pass.

mod arena;
mod compute;
pub(super) mod feedback;
pub(super) mod host_access;
mod leases;
mod ranges;
pub(super) mod skin_cache;
pub(super) mod vertex;
