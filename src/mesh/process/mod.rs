//! Algorithms that prepare a mesh for drawing.

pub(super) mod morph_normals;
pub(super) mod normals;
pub(super) mod select;
mod tangents;
pub(super) mod triangulate;
pub(super) mod vertex_cache;
pub(super) mod weld;
