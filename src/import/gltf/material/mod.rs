//! Materials, textures and images, each read when first used.

mod properties;
mod textures;
mod uv_sets;
