//! `--scene game`: a crowd that asks of rigl what a game does in every frame.

mod characters;
mod clips;
mod names;
mod prop;
mod rig;
mod skeleton;

pub use characters::Game;
