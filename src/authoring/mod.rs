//! What makes one model from others, once: edits, humanoid maps, retargeting, garments, faces and clips. No GL.

mod avatar;
mod clips;
mod face;
mod gait;
mod garment;
mod humanoid;
mod materials;
mod retarget;
mod servers;
mod springs;
mod vertices;

pub use face::definition::{
    FaceBinding, FaceDefinition, FapInfluence, FeaturePoint, InfluenceCalculator, Region,
};

pub(crate) use springs::swinging_joint;
