//! Shares an instance's budget of error between its animation and its mesh.

use crate::error::Result;
use crate::model::Levels;
use crate::scene::Scene;

/// The mesh keeps at least this share of the budget, until it is within one level of its coarsest.
const MESH_SHARE: f32 = 0.875;

/// How a far instance's animation is made cheaper.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Shortcut {
    /// It is posed exactly.
    #[default]
    None,
    /// It shows a frame from its clip's table.
    Table,
    /// It mixes frames from two tables.
    BlendedTables,
    /// It is posed with the joints of this reduction of its rig.
    Reduced(u8),
}

impl Shortcut {
    #[inline]
    pub fn uses_tables(self) -> bool {
        matches!(self, Self::Table | Self::BlendedTables)
    }
}

/// A shortcut, and how far it may put a vertex from its exact place in model space.
#[derive(Clone, Copy, Default)]
pub(crate) struct ChosenShortcut {
    pub shortcut: Shortcut,
    pub error: f32,
}

/// The choice needs something that only [`Shortcuts::prepare`] may make.
pub(crate) struct Unprepared;

/// What a renderer can do for far instances.
pub(crate) trait Shortcuts: Sync {
    /// A chooser for one job.
    fn chooser(&self) -> impl ShortcutChooser;

    /// Makes what a chooser lacks for an instance that has caught up with the clock, or gives up on it.
    fn prepare(&mut self, scene: &Scene, slot: usize);
}

pub(crate) trait ShortcutChooser {
    /// The cheapest shortcut whose error is within `budget`.
    fn choose(&mut self, scene: &Scene, slot: usize, budget: f32) -> Result<ChosenShortcut, Unprepared>;
}

/// The part of the `allowed` error that the animation may use. The mesh gets all that it leaves.
#[inline]
pub(super) fn animation_budget(levels: &Levels, allowed: f32) -> f32 {
    let second_coarsest = levels.errors.get(levels.errors.len().saturating_sub(2)).copied().unwrap_or(0.0);
    allowed - second_coarsest.min(MESH_SHARE * allowed)
}
