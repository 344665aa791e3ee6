//! Cheaper animation for far instances, each kind with the error that it makes.

pub(super) mod blend_errors;
pub(super) mod clip_table;
pub(super) mod reduction;
