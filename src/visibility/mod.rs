//! Views, culling and the choice of detail. No GL.

mod cascades;
mod cull;
mod detail;
mod frustum;
mod level_history;
mod lod;
mod view;

pub(crate) use cascades::{Cascade, fit_cascades};
pub(crate) use cull::{Culler, VisibleInstance, VisibleSet, WantedMaterials};
pub(crate) use detail::{ChosenShortcut, Shortcut, ShortcutChooser, Shortcuts, Unprepared};
pub(crate) use frustum::Frustum;
pub(crate) use level_history::LevelHistory;
pub use lod::Lod;
pub(crate) use lod::SlowUpdates;
pub use view::View;
