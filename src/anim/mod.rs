//! Skeletons, clips and poses. No GL.

mod channel;
mod clip;
mod clip_builder;
mod course;
mod curves;
mod fade;
mod layer;
mod mixer;
mod one_shot;
mod packing;
mod playhead;
pub(crate) mod real;
mod root_motion;
mod samples;
mod skeleton;
mod steady_playback;
mod timeline;
mod tolerances;
mod track;
mod transform;

pub use channel::MaterialColor;
pub use clip_builder::ClipBuilder;
pub use one_shot::{OneShot, OneShotState};
pub use playhead::Wrap;
pub use root_motion::RootMotion;
pub use skeleton::Pose;
pub use track::Interpolation;
pub use transform::Transform;

#[cfg(feature = "fbx")]
pub(crate) use channel::Flank;
pub(crate) use channel::{Channel, InBetween, MaterialProperty, add_in_betweens};
pub(crate) use clip::{Clip, ClipEvent, ConstantTrack, Gait, TrackRange};
pub(crate) use course::{Course, Traveller};
pub(crate) use curves::{Curves, Taps, hermite_weights};
pub(crate) use fade::Fade;
pub(crate) use layer::Layer;
pub(crate) use mixer::{Mixer, WantedClip};
pub(crate) use one_shot::{MOST_SHOTS, Shot};
pub(crate) use packing::Row;
pub(crate) use playhead::{MOST_ELAPSED, Playhead, Role};
pub(crate) use root_motion::{RootPath, RootSplitter, Stride};
pub(crate) use samples::{ClipSample, ClipSamples};
pub(crate) use skeleton::{Bone, Skeleton, Target, fill_palette};
pub(crate) use steady_playback::SteadyPlayback;
pub(crate) use track::Track;
pub(crate) use transform::{Decomposition, rotation_of, shortest, twist_angle, unit_rotation};
