//! Lamps, environments and the settings of shadows. No GL.

mod environment;
mod lighting;

pub use environment::Environment;
pub use lighting::{Lighting, PointLight, Shadows, SpotLight, ToneMapping};

pub(crate) use environment::ENVIRONMENT_WIDTH;
pub(crate) use lighting::MAX_LIGHTS;
