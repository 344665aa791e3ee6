//! The side panel.

mod avatar;
mod blend_shapes;
mod clips;
mod humanoid;
mod inventory;
mod layout;
mod legends;
mod look;
mod statistics;

pub use layout::Panel;
