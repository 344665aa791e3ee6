//! Chooses each far instance's shortcut.

use super::tables::{AnimationTables, TableState};
use crate::anim::SteadyPlayback;
use crate::error::Result;
use crate::handle::ClipId;
use crate::model::Model;
use crate::pose::{BlendErrors, Reduction, TABLE_ERROR_DIVISOR, reduction_leeway};
use crate::render::config::{BoneStorage, Config};
use crate::scene::Scene;
use crate::visibility::{ChosenShortcut, Shortcut, ShortcutChooser, Shortcuts, Unprepared};

/// A renderer's tables, as the cull stage consults them.
pub(crate) struct TableShortcuts<'a> {
    pub tables: &'a mut AnimationTables,
    pub config: &'a Config,
}

/// Chooses for one job. Neighbours in a crowd mostly play the same clips, so it remembers the last that it looked up.
struct TableChooser<'a> {
    tables: &'a AnimationTables,
    caches_all: bool,
    last: Option<ClipErrors<'a>>,
}

/// What is known of playing one clip, or a blend of two, from tables.
#[derive(Clone, Copy)]
struct ClipErrors<'a> {
    model_address: usize,
    /// A clip that plays alone stands in both places, and has no `of_blend`.
    clips: [ClipId; 2],
    of_tables: [f32; 2],
    of_blend: Option<&'a BlendErrors>,
}

impl Shortcuts for TableShortcuts<'_> {
    fn chooser(&self) -> impl ShortcutChooser {
        let caches_all = self.config.skin_once || self.config.bones == Some(BoneStorage::Cpu);
        TableChooser { tables: self.tables, caches_all, last: None }
    }

    fn prepare(&mut self, scene: &Scene, slot: usize) {
        for frames_ago in 0..scene.frame_count() {
            let playback = scene.playback_at(slot, frames_ago);
            self.tables.prepare(&scene.summaries[slot].model, playback.clips());
        }
    }
}

impl ShortcutChooser for TableChooser<'_> {
    #[inline(always)]
    fn choose(&mut self, scene: &Scene, slot: usize, budget: f32) -> Result<ChosenShortcut, Unprepared> {
        let summary = &scene.summaries[slot];
        let model = &summary.model;
        // Cached vertices serve every view and the host, and an effect may magnify any error.
        let is_cached = self.caches_all || summary.skins_once;
        let is_far = budget * TABLE_ERROR_DIVISOR >= model.prepared.size;
        if is_cached || summary.has_effect || !is_far {
            return Ok(ChosenShortcut::default());
        }

        // What carries or is carried has its place worked out among the posed.
        if summary.node.is_none()
            && let Some(chosen) = self.choose_tables(scene, slot, budget)?
            && chosen.error <= budget
        {
            return Ok(chosen);
        }
        Ok(reduced(scene, slot, budget))
    }
}

impl<'a> TableChooser<'a> {
    /// `None` if the instance cannot play from tables, in this frame or the one before.
    #[inline(always)]
    fn choose_tables(
        &mut self,
        scene: &Scene,
        slot: usize,
        budget: f32,
    ) -> Result<Option<ChosenShortcut>, Unprepared> {
        let summary = &scene.summaries[slot];
        let now = scene.clock.now();
        if !summary.is_fading && scene.frame_count() == 1 {
            return self.for_playback(&summary.model, &scene.playbacks[slot], now, budget);
        }

        // Where a fade has got to is known only to an instance that has caught up.
        if summary.is_fading && scene.instances[slot].synced != now {
            return Err(Unprepared);
        }
        let mut worst = ChosenShortcut { shortcut: Shortcut::Table, error: 0.0 };
        for frames_ago in 0..scene.frame_count() {
            let playback = scene.playback_at(slot, frames_ago);
            let Some(chosen) = self.for_playback(&summary.model, &playback, now, budget)? else {
                return Ok(None);
            };
            worst.error = worst.error.max(chosen.error);
            if chosen.shortcut == Shortcut::BlendedTables {
                worst.shortcut = chosen.shortcut;
            }
        }
        Ok(Some(worst))
    }

    #[inline(always)]
    fn for_playback(
        &mut self,
        model: &Model,
        playback: &SteadyPlayback,
        now: f64,
        budget: f32,
    ) -> Result<Option<ChosenShortcut>, Unprepared> {
        let clips = match *playback.clips() {
            [only] => [only, only],
            [first, second] => [first, second],
            _ => return Ok(None),
        };
        let is_blend = playback.clips().len() == 2;
        let is_wanted = |last: &ClipErrors| {
            last.model_address == model.address()
                && last.clips == clips
                && last.of_blend.is_some() == is_blend
        };
        if !self.last.as_ref().is_some_and(is_wanted) {
            self.last = self.look_up(model, clips, is_blend)?;
        }
        let Some(ClipErrors { of_tables, of_blend, .. }) = self.last else { return Ok(None) };
        let Some(blend) = of_blend else {
            return Ok(Some(ChosenShortcut { shortcut: Shortcut::Table, error: of_tables[0] }));
        };

        let weight = playback.second_weight;
        let of_frames = of_tables[0] * (1.0 - weight) + of_tables[1] * weight;
        let mut of_mixing = blend.largest_error(weight);
        if of_frames + of_mixing > budget {
            of_mixing = blend.error_at(playback.time(0, now), playback.time(1, now), weight);
        }
        Ok(Some(ChosenShortcut { shortcut: Shortcut::BlendedTables, error: of_frames + of_mixing }))
    }

    /// `None` if these clips cannot be played from tables.
    fn look_up(
        &self,
        model: &Model,
        clips: [ClipId; 2],
        is_blend: bool,
    ) -> Result<Option<ClipErrors<'a>>, Unprepared> {
        // The error of mixing two frames is known only for linear skinning, and tables do not say what is hidden.
        let is_unbounded = is_blend && model.prepared.has_dual_quaternions;
        if !model.can_deform() || is_unbounded || !model.prepared.switches.is_empty() {
            return Ok(None);
        }
        let Some(tables) = self.tables.of(model) else { return self.lacking() };
        let mut of_tables = [0.0; 2];
        for (error, clip) in of_tables.iter_mut().zip(clips) {
            match tables.state(clip) {
                TableState::Baked(placed) => *error = placed.table.error,
                TableState::Refused => return Ok(None),
                TableState::Untried => return self.lacking(),
            }
        }

        let of_blend = if is_blend { tables.blend(clips[0], clips[1]) } else { None };
        if is_blend && of_blend.is_none() {
            return if self.tables.has_room_for_blend() { self.lacking() } else { Ok(None) };
        }
        Ok(Some(ClipErrors { model_address: model.address(), clips, of_tables, of_blend }))
    }

    /// The answer when something has not been baked or measured yet.
    fn lacking(&self) -> Result<Option<ClipErrors<'a>>, Unprepared> {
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
