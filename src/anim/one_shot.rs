//! Clips that play once over a mixer's own, and then give way to those again.

use super::fade::{eased, mean_over};
use super::playhead::Playhead;
use crate::error::{Result, ensure};
use crate::handle::{ClipId, Renumbering};

/// One-shots that interrupt one another leave at most this many playing.
pub(crate) const MOST_SHOTS: usize = 8;
/// Their mean weights are taken in pieces of this many seconds.
const PIECE: f64 = 1.0 / 50.0;

/// How [`Instance::play_once`](crate::Instance::play_once) plays a clip.
///
/// Both fades lie within the clip. If it is too short for them, they shrink in proportion.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OneShot {
    /// Clip seconds in one scene second, whatever the speed of the clips beneath. A negative one plays from the end.
    pub speed: f32,
    /// The seconds in which the clip takes over.
    pub fade_in: f32,
    /// The seconds before its end in which it gives way again.
    pub fade_out: f32,
}

impl Default for OneShot {
    /// A speed of 1, and fades of 0.1 and 0.2 seconds.
    fn default() -> Self {
        Self::new(1.0, 0.1, 0.2)
    }
}

impl OneShot {
    /// A one-shot from its three values.
    pub const fn new(speed: f32, fade_in: f32, fade_out: f32) -> Self {
        Self { speed, fade_in, fade_out }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        ensure!(self.speed.is_normal(), "the speed of a one-shot must be finite, and not 0");
        let are_fades_valid =
            [self.fade_in, self.fade_out].iter().all(|seconds| (0.0..=f32::MAX).contains(seconds));
        ensure!(are_fades_valid, "the fades of a one-shot must be finite, and 0 or more");
        Ok(())
    }
}

/// What became of a one-shot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OneShotState {
    /// It has not reached its end.
    Playing,
    /// It has played to its end.
    Finished,
    /// It was stopped, or another one-shot took its place.
    Interrupted,
}

/// The one-shots of a mixer. Their times are in seconds of the mixer's clock.
#[derive(Debug, Default)]
pub(crate) struct Shots {
    /// Each lies over those before it. Only the last may be uninterrupted.
    pub playing: Vec<Shot>,
    /// How the latest one-shot of each clip has ended.
    pub outcomes: Vec<(ClipId, OneShotState)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Shot {
    pub playhead: Playhead,
    pub is_interrupted: bool,
    pub speed: f64,
    pub age: f64,
    pub length: f64,
    pub fade_in: f64,
    pub fade_out: f64,
    /// Once the shot is stopped, its gain falls from `first_gain` to 0 between these ages.
    pub stopping: [f64; 2],
    pub first_gain: f32,
    /// The age at which a later shot has covered it.
    pub covered_at: f64,
}

impl Shot {
    fn new(clip: ClipId, duration: f32, settings: OneShot) -> Self {
        let speed = f64::from(settings.speed);
        let length = f64::from(duration) / speed.abs();
        let fades = f64::from(settings.fade_in) + f64::from(settings.fade_out);
        let fitting_share = if fades > length { length / fades } else { 1.0 };
        let start = if speed < 0.0 { duration } else { 0.0 };
        Self {
            playhead: Playhead { is_fresh: true, ..Playhead::held(clip, duration, start, 1.0) },
            is_interrupted: false,
            speed,
            age: 0.0,
            length,
            fade_in: f64::from(settings.fade_in) * fitting_share,
            fade_out: f64::from(settings.fade_out) * fitting_share,
            stopping: [f64::INFINITY; 2],
            first_gain: 1.0,
            covered_at: f64::INFINITY,
        }
    }

    fn seconds_left(&self) -> f64 {
        self.length.min(self.covered_at).min(self.stopping[1]) - self.age
    }

    /// What being stopped leaves of it after `seconds` more.
    #[inline]
    fn gain_after(&self, seconds: f64) -> f32 {
        let (age, [start, end]) = (self.age + seconds, self.stopping);
        self.first_gain * if age > start { eased(((end - age) / (end - start)) as f32) } else { 1.0 }
    }

    /// How much of what lies beneath it the shot replaces after `seconds` more.
    #[inline]
    pub fn share_after(&self, seconds: f64) -> f32 {
        let age = self.age + seconds;
        let ramp = |passed: f64, fade: f64| if passed < fade { eased((passed / fade) as f32) } else { 1.0 };
        let share = ramp(age, self.fade_in).min(ramp(self.length - age, self.fade_out));
        if seconds < self.seconds_left() { share * self.gain_after(seconds) } else { 0.0 }
    }

    /// Its [`Playhead::elapsed`] after `seconds` more.
    pub fn destination(&self, seconds: f64) -> f64 {
        let duration = f64::from(self.playhead.duration);
        let seconds = seconds.min(self.seconds_left());
        // Rounding must not keep it from the events at its very end.
        let has_ended = seconds >= self.length - self.age;
        let played =
            if has_ended { duration } else { ((self.age + seconds) * self.speed.abs()).clamp(0.0, duration) };
        if self.speed < 0.0 { duration - played } else { played }
    }
}

/// The weight that `shots` leave to what lies beneath them after `seconds` more.
#[inline]
pub(super) fn uncovered_after(shots: &[Shot], seconds: f64) -> f32 {
    shots.iter().map(|shot| 1.0 - shot.share_after(seconds)).product()
}

/// The mean over the next `seconds` of the weight that `shots` leave.
pub(super) fn mean_uncovered(shots: &[Shot], seconds: f64) -> f32 {
    let covered_seconds = shots.iter().map(Shot::seconds_left).fold(0.0, f64::max).min(seconds);
    if shots.is_empty() || covered_seconds == 0.0 {
        return uncovered_after(shots, 0.0);
    }
    let mean_covered =
        1.0 - mean_over(covered_seconds, PIECE, |moment| uncovered_after(shots, moment).into());
    1.0 - (mean_covered * covered_seconds / seconds) as f32
}

/// The mean weight of the first of `shots` under the others, for as much of the next `seconds` as it plays, and the same
/// without its own fades.
pub(super) fn mean_weights(shots: &[Shot], seconds: f64) -> (f32, f32) {
    let mean_of = |own: fn(&Shot, f64) -> f32| {
        let weight_at = |moment| (own(&shots[0], moment) * uncovered_after(&shots[1..], moment)).into();
        mean_over(seconds.min(shots[0].seconds_left()), PIECE, weight_at) as f32
    };
    (mean_of(Shot::share_after), mean_of(Shot::gain_after))
}

impl Shots {
    /// Whether there has been none.
    pub fn is_empty(&self) -> bool {
        self.playing.is_empty() && self.outcomes.is_empty()
    }

    /// Starts a shot. The earlier ones play on beneath it until it has faded in, so that nothing else shows through.
    pub fn start(&mut self, clip: ClipId, duration: f32, settings: OneShot) {
        self.interrupt();
        let shot = Shot::new(clip, duration, settings);
        for earlier in &mut self.playing {
            earlier.covered_at = earlier.covered_at.min(earlier.age + shot.fade_in);
        }
        self.playing.retain(|earlier| earlier.seconds_left() > 0.0);
        if self.playing.len() == MOST_SHOTS {
            self.playing.remove(0);
        }
        self.playing.push(shot);
    }

    pub fn stop(&mut self, seconds: f32) {
        self.interrupt();
        if seconds <= 0.0 {
            self.playing.clear();
        }
        for shot in &mut self.playing {
            let end = shot.age + f64::from(seconds);
            if end < shot.stopping[1] {
                shot.first_gain = shot.gain_after(0.0);
                shot.stopping = [shot.age, end];
            }
            shot.covered_at = f64::INFINITY;
        }
    }

    pub(super) fn renumber(&mut self, renumbering: &Renumbering<ClipId>) {
        for Shot { playhead, .. } in &mut self.playing {
            playhead.clip = renumbering.get(playhead.clip).unwrap_or(playhead.clip);
        }
        self.outcomes.retain_mut(|(clip, _)| renumbering.get(*clip).map(|new| *clip = new).is_some());
    }

    fn current(&self) -> Option<&Shot> {
        self.playing.last().filter(|shot| !shot.is_interrupted)
    }

    fn interrupt(&mut self) {
        self.end_current(OneShotState::Interrupted);
        if let Some(last) = self.playing.last_mut() {
            last.is_interrupted = true;
        }
    }

    fn end_current(&mut self, outcome: OneShotState) {
        let Some(clip) = self.current().map(|shot| shot.playhead.clip) else { return };
        self.outcomes.retain(|&(ended, _)| ended != clip);
        self.outcomes.push((clip, outcome));
    }

    pub fn advance(&mut self, seconds: f64) {
        if self.current().is_some_and(|shot| seconds >= shot.seconds_left()) {
            self.end_current(OneShotState::Finished);
        }
        self.playing.retain(|shot| seconds < shot.seconds_left());
        for shot in &mut self.playing {
            shot.playhead.elapsed = shot.destination(seconds);
            shot.playhead.is_fresh = false;
            shot.age += seconds;
        }
    }

    /// The state of a clip's latest one-shot after `seconds` more.
    pub fn state_after(&self, clip: ClipId, seconds: f64) -> Option<OneShotState> {
        match self.current().filter(|shot| shot.playhead.clip == clip) {
            Some(shot) if seconds > 0.0 && seconds >= shot.seconds_left() => Some(OneShotState::Finished),
            Some(_) => Some(OneShotState::Playing),
            None => self.outcomes.iter().find(|&&(ended, _)| ended == clip).map(|&(_, outcome)| outcome),
        }
    }
}
