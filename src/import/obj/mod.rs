//! Wavefront OBJ, and its MTL material libraries.
//!
//! The crates for OBJ renumber vertices and report no lines, and both matter here.

mod geometry;
mod material;
pub(super) mod read;
mod statements;

pub(super) use read::{add_groups, read};
