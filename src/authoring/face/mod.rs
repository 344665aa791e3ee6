//! MPEG-4 faces: feature points that facial animation parameters (FAPs) move.

mod compile;
pub(super) mod definition;
mod standard;
