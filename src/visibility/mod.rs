//! Views, culling and the choice of detail. No GL.

mod cascades;
mod culler;
mod lod;
mod view;

pub use lod::Lod;
pub use view::View;

pub(crate) use cascades::{Cascade, fit_cascades};
pub(crate) use culler::{Culler, FarInstance, VisibleInstance, VisibleSet, WantedMaterials};
pub(crate) use lod::LevelHistory;
pub(crate) use view::Frustum;
