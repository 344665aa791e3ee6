//! Algorithms that prepare a mesh for drawing.

pub(super) mod morph_normals;
pub(super) mod select;
pub(super) mod tangents;
pub(super) mod weld;
