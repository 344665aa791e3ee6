//! The submit stage: from calls to GL.

pub(super) mod call_drawer;
pub(super) mod submitter;
