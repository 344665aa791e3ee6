//! MPEG-4 faces: feature points that facial animation parameters (FAPs) move.

mod arkit;
mod compile;
pub(super) mod definition;
mod eyes;
mod spellings;
mod standard;
