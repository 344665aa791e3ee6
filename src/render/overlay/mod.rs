//! Pictures of a rig's insides, drawn over the scene.

mod draw;
pub(super) mod overlays;
pub(super) mod sketch;
