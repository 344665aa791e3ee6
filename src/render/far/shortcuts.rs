//! Chooses each far instance's shortcut.

use super::tables::{AnimationTables, TableState};
use crate::anim::SteadyPlayback;
use crate::error::Result;
use crate::model::Model;
use crate::pose::{Reduction, TABLE_ERROR_DIVISOR, reduction_leeway};
use crate::render::config::{BoneStorage, Config};
use crate::scene::Scene;
use crate::visibility::{ChosenShortcut, Shortcut, Shortcuts, Unprepared};

/// A renderer's tables, as the cull stage consults them.
pub(crate) struct TableShortcuts<'a> {
    pub tables: &'a mut AnimationTables,
    pub config: &'a Config,
}

impl Shortcuts for TableShortcuts<'_> {
    #[inline(always)]
    fn choose(&self, scene: &Scene, slot: usize, budget: f32) -> Result<ChosenShortcut, Unprepared> {
        let summary = &scene.summaries[slot];
        let model = &summary.model;
        // Cached vertices serve every view and the host, and an effect may magnify any error.
        let is_cached = self.config.skin_once || self.config.bones == BoneStorage::Cpu || summary.skins_once;
        let is_far = budget * TABLE_ERROR_DIVISOR >= model.prepared.size;
        if is_cached || summary.has_effect || !is_far {
            return Ok(ChosenShortcut::default());
        }

        // What carries or is carried has its place worked out among the posed.
        if summary.node.is_none()
            && let Some(chosen) = self.from_tables(scene, slot)?
            && chosen.error <= budget
        {
            return Ok(chosen);
        }
        Ok(reduced(scene, slot, budget))
    }

    fn prepare(&mut self, scene: &Scene, slot: usize) {
        for frames_ago in 0..scene.frame_count() {
            let playback = scene.playback_at(slot, frames_ago);
            self.tables.prepare(&scene.summaries[slot].model, playback.clips());
        }
    }
}

impl TableShortcuts<'_> {
    /// `None` if the instance cannot play from tables, in this frame or the one before.
    #[inline(always)]
    fn from_tables(&self, scene: &Scene, slot: usize) -> Result<Option<ChosenShortcut>, Unprepared> {
        let summary = &scene.summaries[slot];
        let now = scene.clock.now();
        if !summary.is_fading && scene.frame_count() == 1 {
            return self.for_playback(&summary.model, &scene.playbacks[slot], now);
        }

        // Where a fade has got to is known only to an instance that has caught up.
        if summary.is_fading && scene.instances[slot].synced != now {
            return Err(Unprepared);
        }
        let mut worst = ChosenShortcut { shortcut: Shortcut::Table, error: 0.0 };
        for frames_ago in 0..scene.frame_count() {
            let playback = scene.playback_at(slot, frames_ago);
            let Some(chosen) = self.for_playback(&summary.model, &playback, now)? else { return Ok(None) };
            worst.error = worst.error.max(chosen.error);
            if chosen.shortcut == Shortcut::BlendedTables {
                worst.shortcut = chosen.shortcut;
            }
        }
        Ok(Some(worst))
    }

    #[inline(always)]
    fn for_playback(
        &self,
        model: &Model,
        playback: &SteadyPlayback,
        now: f64,
    ) -> Result<Option<ChosenShortcut>, Unprepared> {
        let clips = playback.clips();
        if clips.is_empty() || !model.can_deform() {
            return Ok(None);
        }
        let Some(tables) = self.tables.of(model) else { return self.lacking() };
        let mut errors = [0.0; 2];
        for (error, &clip) in errors.iter_mut().zip(clips) {
            match tables.state(clip) {
                TableState::Baked(placed) => *error = placed.table.error,
                TableState::Refused => return Ok(None),
                TableState::Untried => return self.lacking(),
            }
        }
        let &[first, second] = clips else {
            return Ok(Some(ChosenShortcut { shortcut: Shortcut::Table, error: errors[0] }));
        };

        let Some(blend) = tables.blend(first, second) else {
            return if self.tables.has_room_for_blend() { self.lacking() } else { Ok(None) };
        };
        let weight = playback.second_weight;
        let of_frames = errors[0] * (1.0 - weight) + errors[1] * weight;
        let of_blend = blend.error_at(playback.time(0, now), playback.time(1, now), weight);
        Ok(Some(ChosenShortcut { shortcut: Shortcut::BlendedTables, error: of_frames + of_blend }))
    }

    /// The answer when something has not been baked or measured yet.
    fn lacking(&self) -> Result<Option<ChosenShortcut>, Unprepared> {
        if self.tables.may_prepare() { Err(Unprepared) } else { Ok(None) }
    }
}

/// The coarsest reduction of an instance's rig whose error is within `budget`.
#[inline]
fn reduced(scene: &Scene, slot: usize, budget: f32) -> ChosenShortcut {
    let summary = &scene.summaries[slot];
    let mut leeway = summary.leeway;
    if scene.frame_count() > 1 {
        let previous = scene.instances[slot].previous_pose_source().recipe;
        leeway = leeway.max(reduction_leeway(&summary.model.rig(), summary.model.reductions(), previous));
    }

    let with_error = |(index, reduction): (usize, &Reduction)| ChosenShortcut {
        shortcut: Shortcut::Reduced(index as u8),
        error: reduction.error_with(leeway),
    };
    let mut coarsest_first = summary.model.reductions().iter().enumerate().rev().map(with_error);
    coarsest_first.find(|chosen| chosen.error <= budget).unwrap_or_default()
}
