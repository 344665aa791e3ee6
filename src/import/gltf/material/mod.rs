//! Materials, textures and images, each read when first used.

mod images;
mod layers;
mod properties;
mod specular_glossiness;
mod textures;
mod tracks;
mod uv_sets;
mod variants;
