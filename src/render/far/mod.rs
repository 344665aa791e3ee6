//! The far crowd: the instances that are drawn as proxies.
//!
//! There are very many, so they take a short way from the cull stage to the draw list. Each is *placed* once in a frame,
//! which writes its transform and finds its palette and its colours, mostly among those that others have written.

pub(super) mod crowd;
mod palettes;
mod segment;
mod stage;
mod tables;
