//! Puts a skinned model from another file on a model's skeleton.

pub(super) mod fit;
mod merge;

mod names;
