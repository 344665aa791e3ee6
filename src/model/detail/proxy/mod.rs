//! Proxies: a far model as one coarse surface with no UVs, whose vertices carry the mean look of what they replace.
//!
//! The model is photographed from all round (`portrait`). Each rung then takes the cheaper of two shapes, a simplified
//! `shell` or a few `blobs`, which is sized to cover as much as the model did and painted from the pictures.

mod blobs;
pub(in crate::model) mod look;
mod portrait;
pub(in crate::model) mod proxies;
mod shape;
mod shell;
mod surface;
