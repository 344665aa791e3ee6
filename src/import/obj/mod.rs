//! Wavefront OBJ, and its MTL material libraries.

mod mtl;
mod parse;

pub(super) use parse::read;
