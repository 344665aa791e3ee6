//! The side panel.

mod avatar;
mod blend_shapes;
mod clips;
mod layout;
mod legends;
mod statistics;

pub use layout::Panel;
