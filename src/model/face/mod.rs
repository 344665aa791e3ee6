//! MPEG-4 faces: feature points that facial animation parameters (FAPs) move.

pub(crate) mod compile;
pub(crate) mod definition;
pub(crate) mod fap_clip;
pub(crate) mod faps;
pub(crate) mod joints;
pub(crate) mod rig;
pub(crate) mod shapes;
