//! MPEG-4 faces: feature points that facial animation parameters (FAPs) move.

pub(crate) mod compile;
pub(crate) mod definition;
mod fap_clip;
pub(crate) mod faps;
mod joints;
pub(crate) mod rig;
mod shapes;
mod standard;
mod standard_tables;
