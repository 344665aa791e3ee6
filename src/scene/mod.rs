//! Instances, their clock and their attachments. No GL.

mod attach;
mod clock;
mod instance;
mod lighting;
mod motion;
mod reports;
mod store;

pub use instance::layer::AnimationLayer;
pub(crate) use instance::posed::Posed;
pub use instance::state::Instance;
pub(crate) use instance::state::Mark;
pub use lighting::{Lighting, PointLight};
pub use reports::Event;
pub use store::{InstanceId, Scene};
