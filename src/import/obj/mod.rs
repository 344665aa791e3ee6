//! Wavefront OBJ, and its MTL material libraries.
//!
//! The crates for OBJ renumber vertices and report no lines, and both matter here.

mod geometry;
mod library;
mod material;
mod numbers;
mod parse;
mod read;
mod statements;
mod textures;

pub(super) use read::{add_groups, read};
