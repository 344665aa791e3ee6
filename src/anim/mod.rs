//! Skeletons, clips and poses. No GL.

mod blend;
mod clip;
mod clip_builder;
mod curves;
mod fade;
mod mixer;
mod playhead;
mod root_motion;
mod skeleton;
mod steady;
mod target;
mod timeline;
mod track;
mod transform;

pub(crate) use blend::Layer;
pub(crate) use clip::{Clip, ClipEvent, ConstantTrack, TrackRange};
pub use clip_builder::ClipBuilder;
pub(crate) use curves::{CurveTrack, Curves, Taps};
pub(crate) use mixer::{ClipSample, ClipSamples, ClipTime, Mixer, WantedClip};
pub use playhead::Wrap;
pub(crate) use playhead::{MOST_ELAPSED, Playhead};
pub use root_motion::RootMotion;
pub(crate) use root_motion::{RootExtractor, Stride};
pub use skeleton::Pose;
pub(crate) use skeleton::{Bone, Skeleton, fill_palette};
pub(crate) use steady::SteadyPlayback;
pub(crate) use target::Target;
pub use track::Interpolation;
pub(crate) use track::Track;
pub use transform::Transform;
pub(crate) use transform::{Decomposition, unit_rotation};
