//! Saving and restoring what an instance plays. docs/playback-format.md describes the bytes.

mod layout;
pub(super) mod playback;
mod values;
