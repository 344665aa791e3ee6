//! Vertices that are deformed once and drawn by every pass.

pub(crate) mod arena;
pub(crate) mod cache;
pub(crate) mod compute;
pub(crate) mod feedback;
pub(crate) mod host_access;
pub(crate) mod leases;
pub(crate) mod vertex;
pub(crate) mod view;
pub(crate) mod watched_fill;
