//! Pictures of a rig's insides, drawn over the scene.

pub(crate) mod draw;
pub(crate) mod objects;
pub(crate) mod sketch;
mod springs;
