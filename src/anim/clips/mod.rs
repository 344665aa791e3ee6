//! Clips: as they are authored, and as they are baked and sampled.

pub(super) mod clip;
pub(super) mod clip_builder;
pub(super) mod curves;
mod timeline;
pub(super) mod track;
mod trim;
