//! A position in a clip.

use crate::handle::ClipId;

/// What playback does at either end of a clip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// Starts again from the other end.
    #[default]
    Loop,
    /// Stops, holding the pose at that end.
    Once,
    /// Turns round.
    PingPong,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Playhead {
    pub clip: ClipId,
    pub duration: f32,
    /// Seconds played, counting every lap.
    pub elapsed: f64,
    /// The weight when the current fade began, and when it ends.
    pub weights: [f32; 2],
    pub wrap: Wrap,
    /// Whether it has not moved since it was started or put here.
    pub is_fresh: bool,
}

/// A step that goes round more often than this reports the events of its first laps only.
const MOST_LAPS: usize = 10_000;

impl Playhead {
    #[inline]
    pub fn time(&self) -> f32 {
        self.wrap.clip_time(self.elapsed, self.duration)
    }

    /// Laps played.
    pub fn phase(&self) -> f64 {
        if self.duration > 0.0 { self.elapsed / f64::from(self.duration) } else { 0.0 }
    }

    /// The weight when the share `left` of the fade is still to come.
    pub fn weight(&self, left: f32) -> f32 {
        self.weights[1] + (self.weights[0] - self.weights[1]) * left
    }

    /// Calls `passed` with the fraction of the way to `to` at each passing of the clip time `time`.
    /// The end of a step belongs to it; its start does only when the playhead is fresh.
    pub fn passings(&self, time: f32, to: f64, mut passed: impl FnMut(f32)) {
        // A loop's two ends are one point, from which it leaves by one of them.
        let (arriving, leaving) = if to < self.elapsed { (0.0, self.duration) } else { (self.duration, 0.0) };
        if self.is_fresh
            && (self.time() == time
                || (self.wrap == Wrap::Loop && (self.time(), time) == (arriving, leaving)))
        {
            passed(0.0);
        }
        if self.duration == 0.0 || to == self.elapsed {
            return;
        }
        let (time, length, direction) =
            (f64::from(time), f64::from(self.duration), (to - self.elapsed).signum());
        let period = if self.wrap == Wrap::Loop { length } else { 2.0 * length };
        let returning = (self.wrap == Wrap::PingPong && time > 0.0 && time < length).then_some(period - time);
        for first in [Some(time), returning].into_iter().flatten() {
            // Both ends of a step are counted alike, so that no passing falls in two steps or in none.
            let laps = |elapsed: f64| ((elapsed - first) * direction / period).floor() as i64;
            for lap in (laps(self.elapsed)..laps(to)).take(MOST_LAPS) {
                passed(
                    ((first + (lap + 1) as f64 * direction * period - self.elapsed) / (to - self.elapsed))
                        as f32,
                );
            }
        }
    }
}

impl Wrap {
    /// Keeps a playhead that stops at the ends from running past them.
    #[inline]
    pub(crate) fn limit(self, elapsed: f64, duration: f32) -> f64 {
        if self == Self::Once { elapsed.clamp(0.0, duration.into()) } else { elapsed }
    }

    /// The clip time that `elapsed` seconds of playing reach. The duration itself is the last key.
    #[inline]
    pub(crate) fn clip_time(self, elapsed: f64, duration: f32) -> f32 {
        let length = f64::from(duration);
        let time = match self {
            _ if length == 0.0 || (0.0..=length).contains(&elapsed) => elapsed,
            Self::Once => elapsed,
            Self::Loop => elapsed - (elapsed / length).floor() * length,
            Self::PingPong => length - (elapsed.rem_euclid(2.0 * length) - length).abs(),
        };
        (time as f32).clamp(0.0, duration)
    }
}
