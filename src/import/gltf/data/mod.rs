//! Binary data: from buffers to typed values.

pub(super) mod accessors;
pub(super) mod buffers;
mod meshopt;
