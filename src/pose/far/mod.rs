//! Cheaper animation for far instances, each kind with the error that it makes.

pub(crate) mod blend_errors;
pub(crate) mod leeway;
pub(crate) mod reduction;
pub(crate) mod samples;
pub(crate) mod table;
