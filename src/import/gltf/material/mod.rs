//! Materials, textures and images, each read when first used.

mod images;
mod layers;
mod legacy_toon;
mod properties;
mod specular_glossiness;
mod textures;
mod toon;
mod tracks;
mod uv_sets;
mod variants;
