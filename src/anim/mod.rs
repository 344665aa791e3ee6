//! Skeletons, clips and poses. No GL.

mod blend;
mod clips;
mod in_between;
mod playback;
mod root_motion;
mod skeleton;
mod target;
mod transform;

pub(crate) use blend::Layer;
pub(crate) use clips::clip::{Clip, ClipEvent, ConstantTrack, TrackRange};
pub use clips::clip_builder::ClipBuilder;
pub(crate) use clips::curves::{CurveTrack, Curves, Taps, hermite_weights};
pub use clips::track::Interpolation;
pub(crate) use clips::track::Track;
#[cfg(feature = "fbx")]
pub(crate) use in_between::Flank;
pub(crate) use in_between::{InBetween, add_in_betweens};
pub(crate) use playback::clip_samples::{ClipSample, ClipSamples};
pub(crate) use playback::mixer::{ClipTime, Mixer, WantedClip};
pub use playback::one_shot::{OneShot, OneShotState};
pub use playback::playhead::Wrap;
pub(crate) use playback::playhead::{MOST_ELAPSED, Playhead};
pub(crate) use playback::steady::SteadyPlayback;
pub use root_motion::RootMotion;
pub(crate) use root_motion::{RootExtractor, Stride};
pub use skeleton::Pose;
pub(crate) use skeleton::{Bone, Skeleton, fill_palette};
pub(crate) use target::Target;
pub use transform::Transform;
pub(crate) use transform::{Decomposition, rotation_of, unit_rotation};
