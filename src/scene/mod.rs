//! Instances, their clock and their attachments. No GL.

mod attach;
mod attachment_tree;
mod between;
mod blend_space;
mod handle;
mod instance;
mod last_steps;
mod pick;
mod saved;
mod scene;
mod summary;
mod swapped;

pub use blend_space::BlendSpace;
pub use handle::InstanceId;
pub use instance::animation_layer::AnimationLayer;
pub use instance::instance::Instance;
pub use instance::reports::Event;
pub use instance::tracking::TrackedBone;
pub use pick::Hit;
pub use saved::playback::Playback;
pub use scene::Scene;

pub(crate) use attachment_tree::{AttachmentTree, Mount};
pub(crate) use handle::{Clock, FrameId};
pub(crate) use instance::instance::Change;
pub(crate) use summary::RecordHeader;
