//! The C calls that load, build, list and edit models.

mod avatar;
pub(super) mod blend_space;
mod builder;
mod clip;
mod edit;
mod humanoid;
mod image;
mod lists;
mod load;
mod material;
mod mesh;
