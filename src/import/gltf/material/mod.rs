//! Materials, textures and images, each read when first used.

mod images;
mod properties;
mod specular_glossiness;
mod textures;
mod uv_sets;
mod variants;
