//! Creating, filling, binding and deleting GL objects.

pub(super) mod buffer;
pub(super) mod depth_layers;
pub(super) mod levels;
pub(super) mod sampler;
pub(super) mod texture;
pub(super) mod vertex_array;
