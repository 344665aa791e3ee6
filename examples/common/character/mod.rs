//! A small person, built through the public builder. Clips: walk, run, idle and wave.

mod body;
mod clips;
mod model;
mod scarf;
mod skeleton;

pub use model::build;
