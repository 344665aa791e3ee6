//! Data that is written anew each frame, without waiting for the GPU.

pub(super) mod page;
pub(super) mod ring;
pub(super) mod stream;
