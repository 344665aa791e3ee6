//! Binary data: from buffers, through views and accessors, to typed values.

pub(super) mod accessors;
pub(super) mod buffers;
pub(super) mod elements;
mod meshopt;
