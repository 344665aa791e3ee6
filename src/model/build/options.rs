//! The options for building a model.

use crate::mesh::VertexFormat;

/// How meshes become batches.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BuildOptions {
    /// The precision of vertices on the GPU.
    pub vertex_format: VertexFormat,
    /// Whether triangles are drawn as strips, which take fewer indices. Off by default.
    pub strips: bool,
    /// Whether materials that differ only in a same-sized base-colour image share a batch, through a
    /// texture array. Off by default.
    pub texture_arrays: bool,
    /// Whether levels of detail are generated. On by default; they take most of the building time.
    pub levels_of_detail: bool,
}

impl Default for BuildOptions {
    fn default() -> Self {
        Self {
            vertex_format: VertexFormat::default(),
            strips: false,
            texture_arrays: false,
            levels_of_detail: true,
        }
    }
}
