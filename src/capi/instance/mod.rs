//! The C calls on single instances.

mod appearance;
mod face;
mod ik;
mod joints;
mod layer;
mod one_shot;
mod placement;
mod playback;
