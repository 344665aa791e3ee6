//! Light from an image of the surroundings.

mod blur;
mod light;
mod panorama;
mod studio;

pub(crate) use light::ENVIRONMENT_WIDTH;
pub use light::Environment;
