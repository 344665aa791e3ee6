//! MPEG-4 faces: feature points that facial animation parameters (FAPs) move.

mod compile;
mod definition;
mod faps;
mod joints;

pub(crate) use compile::FaceRig;
pub use definition::{
    FaceBinding, FaceDefinition, FaceUnits, FapInfluence, FeaturePoint, InfluenceCalculator, Region,
};
pub use faps::{FapAnimation, Faps};
