//! VRML 97 and X3D, in the classic and the XML encoding. Both become one tree of nodes, whose shapes are then
//! added to the model with their transforms applied.

mod appearance;
mod classic;
mod faces;
mod geometry;
mod parse;
mod prototypes;
pub(super) mod read;
mod scene;
mod shapes;
mod tokens;
mod tree;
mod xml;

pub(super) use read::{EXTENSIONS, add_scene, read};
pub(super) use shapes::PartNames;
