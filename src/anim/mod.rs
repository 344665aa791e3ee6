//! Skeletons, clips and poses. No GL.

mod clip;
mod curves;
mod mixer;
mod playhead;
mod skeleton;
mod timeline;
mod track;
mod transform;

pub(crate) use clip::Clip;
pub use clip::ClipBuilder;
pub(crate) use curves::Curves;
pub(crate) use mixer::Mixer;
pub use playhead::Wrap;
pub use skeleton::Pose;
pub(crate) use skeleton::Skeleton;
pub use track::Interpolation;
pub(crate) use track::{Target, Track, unit_rotation};
pub use transform::Transform;
