//! The side panel.

mod blend_shapes;
mod clips;
mod layout;
mod statistics;

pub use layout::Panel;
