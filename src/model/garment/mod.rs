//! Puts a skinned model from another file on a model's skeleton.

mod bones;
mod fit;
mod joint_names;
mod merge;
mod springs;
