//! Instances, their clock and their attachments. No GL.

mod attach;
mod clock;
mod colored_models;
mod handle;
mod instance;
mod lighting;
mod motion;
mod pick;
mod store;
mod summary;
mod swapped;
mod tree;

pub(crate) use clock::Clock;
pub(crate) use handle::FrameId;
pub use handle::InstanceId;
pub use instance::layer::AnimationLayer;
pub use instance::reports::Event;
pub(crate) use instance::state::Change;
pub use instance::state::Instance;
pub(crate) use lighting::MAX_LIGHTS;
pub use lighting::{Lighting, PointLight, Shadows, SpotLight, ToneMapping};
pub use pick::Hit;
pub use store::Scene;
pub(crate) use summary::RecordHeader;
pub(crate) use tree::{AttachmentTree, Mount};
