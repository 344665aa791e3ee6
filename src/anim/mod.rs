//! Skeletons, clips and poses. No GL.

mod blend;
mod clip;
mod curves;
mod mixer;
mod playhead;
mod root_motion;
mod skeleton;
mod timeline;
mod track;
mod transform;

pub(crate) use blend::Layer;
pub(crate) use clip::Clip;
pub use clip::ClipBuilder;
pub(crate) use curves::{Curves, Taps};
pub(crate) use mixer::Mixer;
pub(crate) use playhead::Playhead;
pub use playhead::Wrap;
pub use root_motion::RootMotion;
pub(crate) use root_motion::{Extractor, Stride};
pub use skeleton::Pose;
pub(crate) use skeleton::Skeleton;
pub use track::Interpolation;
pub(crate) use track::{Target, Track};
pub use transform::Transform;
