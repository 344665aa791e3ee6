//! Puts a skinned model from another file on a model's skeleton.

mod bones;
mod drivers;
mod fit;
mod joint_names;
mod merge;
