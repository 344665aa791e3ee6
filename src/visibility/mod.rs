//! Views, culling and the choice of detail. No GL.

mod cull;
mod lod;
mod view;

pub(crate) use cull::{Frustum, Sighting, Spheres};
pub use lod::Lod;
pub(crate) use lod::RecentLevels;
pub use view::View;
