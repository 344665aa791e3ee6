//! The clips that make a mixer's pose at one moment, with their times and weights.

use super::fade::Fade;
use super::one_shot::{Shot, uncovered_after};
use super::playhead::Playhead;
use crate::handle::ClipId;

/// One clip's part in a pose.
#[derive(Clone, Copy)]
pub(crate) struct ClipSample {
    pub clip: ClipId,
    pub time: f32,
    pub weight: f32,
    /// How far to move towards this clip from the mix of all that came before it.
    pub share: f32,
}

/// The clips that make a mixer's pose, in the order in which they are mixed.
pub(crate) struct ClipSamples<'a> {
    playheads: &'a [Playhead],
    shots: &'a [Shot],
    /// The weight that the shots leave to the playheads.
    uncovered: f32,
    fade_left: f32,
    /// The weight of all that has been mixed so far.
    mixed_weight: f32,
}

impl<'a> ClipSamples<'a> {
    /// The samples of a mixer that plays nothing.
    pub const NONE: Self =
        Self { playheads: &[], shots: &[], uncovered: 1.0, fade_left: 0.0, mixed_weight: 0.0 };

    #[inline]
    pub(super) fn new(playheads: &'a [Playhead], fade: Fade, shots: &'a [Shot]) -> Self {
        let fade_left = fade.share_left();
        let total: f32 = playheads.iter().map(|playhead| playhead.weight(fade_left)).sum();
        // Without a fade the weights sum to 1, but for rounding.
        let weight_beneath = if fade.is_running() { (1.0 - total).max(0.0) } else { 0.0 };
        let uncovered = uncovered_after(shots, 0.0);
        let playheads = if uncovered > 0.0 { playheads } else { &[] };
        Self { playheads, shots, uncovered, fade_left, mixed_weight: weight_beneath }
    }

    fn next_shot(&mut self) -> Option<ClipSample> {
        while let Some(shot) = self.shots.split_off_first() {
            let share = shot.share_after(0.0);
            let weight = share * uncovered_after(self.shots, 0.0);
            if weight > 0.0 {
                return Some(ClipSample {
                    clip: shot.playhead.clip,
                    time: shot.playhead.time(),
                    weight,
                    share,
                });
            }
        }
        None
    }
}

impl Iterator for ClipSamples<'_> {
    type Item = ClipSample;

    #[inline(always)]
    fn next(&mut self) -> Option<ClipSample> {
        let Some(index) = self.playheads.iter().position(|playhead| playhead.weight(self.fade_left) > 0.0)
        else {
            return if self.shots.is_empty() { None } else { self.next_shot() };
        };
        let playhead = &self.playheads[index];
        self.playheads = &self.playheads[index + 1..];

        let weight = playhead.weight(self.fade_left);
        self.mixed_weight += weight;
        Some(ClipSample {
            clip: playhead.clip,
            time: playhead.time(),
            weight: weight * self.uncovered,
            share: weight / self.mixed_weight,
        })
    }
}
