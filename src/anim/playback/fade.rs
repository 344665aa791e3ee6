//! The course of a fade, and what it does to the playheads under it.

use super::playhead::{Playhead, Wrap};
use smallvec::SmallVec;

/// A clip that is fading out is dropped at this weight.
const NEGLIGIBLE_WEIGHT: f32 = 1e-5;

/// Interrupted fades leave at most this many playheads fading out. A blend of more clips fades out whole.
const MOST_FADING_OUT: usize = 8;

/// Playheads of one clip that are this close, in seconds, may be merged into one between them.
const MERGING_DISTANCE: f64 = 0.25;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Fade {
    pub seconds_left: f32,
    pub length: f32,
}

impl Fade {
    pub const NONE: Self = Self { seconds_left: 0.0, length: 0.0 };

    #[inline]
    pub fn is_running(&self) -> bool {
        self.seconds_left > 0.0
    }

    /// The share of the fade that is still to come, from 1 down to 0.
    #[inline]
    pub fn share_left(&self) -> f32 {
        self.share_left_after(0.0)
    }

    #[inline]
    pub fn share_left_after(&self, seconds: f32) -> f32 {
        if self.seconds_left > seconds { (self.seconds_left - seconds) / self.length } else { 0.0 }
    }
}

/// Makes every playhead fade out from the weight that it has with `fade_left` of the last fade to come.
pub(crate) fn begin_fading_out(playheads: &mut SmallVec<[Playhead; 2]>, fade_left: f32) {
    let wanted_count = playheads.iter().filter(|playhead| playhead.is_wanted()).count();
    for playhead in playheads.iter_mut() {
        playhead.start_weight = playhead.weight(fade_left);
        playhead.end_weight = 0.0;
        // The new wrap mode was meant for the next clip. This one would jump to its other end.
        if playhead.has_stopped {
            playhead.wrap = Wrap::Once;
        }
    }
    playheads.retain(|playhead| playhead.start_weight > NEGLIGIBLE_WEIGHT);

    while playheads.len() > MOST_FADING_OUT.max(wanted_count) {
        let weight = |index: &usize| playheads[*index].start_weight;
        let lightest = (0..playheads.len()).min_by(|a, b| weight(a).total_cmp(&weight(b))).unwrap_or(0);
        let dropped = playheads.remove(lightest);
        hand_over_weight(&dropped, playheads);
    }
}

/// Gives a dropped playhead's weight to a near one of the same clip, or else to all in proportion.
fn hand_over_weight(dropped: &Playhead, others: &mut [Playhead]) {
    let distance = |other: &Playhead| (other.elapsed - dropped.elapsed).abs();
    let is_near = |other: &Playhead| other.clip == dropped.clip && distance(other) < MERGING_DISTANCE;
    let near = others.iter_mut().filter(|other| is_near(other));
    if let Some(nearest) = near.min_by(|a, b| distance(a).total_cmp(&distance(b))) {
        nearest.start_weight += dropped.start_weight;
        let share = f64::from(dropped.start_weight / nearest.start_weight);
        let between = nearest.elapsed + (dropped.elapsed - nearest.elapsed) * share;
        nearest.elapsed = nearest.wrap.limit(between, nearest.duration);
        return;
    }

    let total: f32 = others.iter().map(|other| other.start_weight).sum();
    for other in others {
        other.start_weight *= 1.0 + dropped.start_weight / total;
    }
}

/// Under phase matching, the seconds in which every clip goes round once in the course of a step: the
/// weighted mean of their durations.
pub(crate) fn shared_cycle(playheads: &[Playhead], fade: Fade, step: f64) -> Option<f64> {
    let length = step.abs();
    let fading = length.min(fade.seconds_left.into());
    let at_start = mean_duration(playheads, fade.share_left());
    let at_end = mean_duration(playheads, fade.share_left_after(fading as f32));
    let start = at_start.or(at_end)?;
    let end = at_end.or(at_start)?;
    if length == 0.0 {
        return Some(end);
    }

    // The mean changes steadily during a fade. Integrating it makes one long step equal many short ones.
    let changes = (end - start).abs() > 1e-6 * end;
    let while_fading = if changes { (end - start) / (end / start).ln() } else { end };
    let laps = fading / while_fading + (length - fading) / end;
    Some(length / laps)
}

/// The weighted mean of the durations that are not 0, if there are any.
fn mean_duration(playheads: &[Playhead], fade_left: f32) -> Option<f64> {
    let mut seconds = 0.0;
    let mut total_weight = 0.0;
    for playhead in playheads.iter().filter(|playhead| playhead.duration > 0.0) {
        let weight = playhead.weight(fade_left);
        seconds += f64::from(weight * playhead.duration);
        total_weight += f64::from(weight);
    }
    Some(seconds / total_weight).filter(|&mean| mean > 0.0)
}
