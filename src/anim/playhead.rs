//! A position in a clip, and what a fade does to the playheads under it.

use crate::handle::ClipId;
use smallvec::SmallVec;

/// A step that goes round more often than this reports the events of its first laps only.
const MOST_LAPS: usize = 10_000;
/// Up to this many seconds, which is 34 years, `f64` counts microseconds.
pub(crate) const MOST_ELAPSED: f64 = (1 << 30) as f64;
/// A clip that is fading out is dropped at this weight.
const NEGLIGIBLE_WEIGHT: f32 = 1e-5;
/// Interrupted fades leave at most this many playheads fading out. A blend of more clips fades out whole.
pub(super) const MOST_FADING_OUT: usize = 8;
/// Playheads of one clip that are this close, in seconds, may be merged into one between them.
const MERGING_DISTANCE: f64 = 0.25;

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

/// Why a clip plays. All but the first belong to a blend space, and always loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// It takes the mixer's wrap mode, and keeps step only under its phase matching.
    Own,
    /// It keeps step with the others.
    InStep,
    /// It keeps step, and moves the character at the velocity of its feet even if it was made in place.
    Travelling,
    /// It stands among gaits, and keeps its own pace.
    Standing,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Playhead {
    pub clip: ClipId,
    pub duration: f32,
    /// Seconds played, counting every lap.
    pub elapsed: f64,
    /// The weight when the current fade began.
    pub start_weight: f32,
    /// The weight once no fade is running.
    pub end_weight: f32,
    /// The wrap mode and the speed with which it last moved. It keeps them while it fades out.
    pub wrap: Wrap,
    pub speed: f32,
    pub role: Role,
    /// How many cycles of its gait one lap has.
    pub cycles: u8,
    /// Whether it has not moved since it was started or put here.
    pub is_fresh: bool,
}

impl Playhead {
    /// A playhead that stands at a time in a clip.
    #[inline]
    pub fn held(clip: ClipId, duration: f32, time: f32, weight: f32) -> Self {
        Self {
            clip,
            duration,
            elapsed: time.into(),
            start_weight: weight,
            end_weight: weight,
            wrap: Wrap::Once,
            speed: 1.0,
            role: Role::Own,
            cycles: 1,
            is_fresh: false,
        }
    }

    #[inline]
    pub fn time(&self) -> f32 {
        self.wrap.clip_time(self.elapsed, self.duration)
    }

    /// Goes to `elapsed`, less so many laps that small steps still count.
    #[inline]
    pub fn move_to(&mut self, elapsed: f64) {
        self.elapsed = elapsed;
        if elapsed.abs() > MOST_ELAPSED {
            // A clip that turns round repeats after two laps.
            let within_laps = elapsed % (2.0 * f64::from(self.duration));
            self.elapsed = if within_laps.is_finite() { within_laps } else { 0.0 };
        }
    }

    /// The seconds of one cycle of its gait.
    #[inline]
    pub fn cycle_seconds(&self) -> f64 {
        f64::from(self.duration) / f64::from(self.cycles)
    }

    /// Whether it plays on after the current fade.
    #[inline]
    pub fn is_wanted(&self) -> bool {
        self.end_weight > 0.0
    }

    /// The weight when the share `fade_left` of the fade is still to come.
    #[inline]
    pub fn weight(&self, fade_left: f32) -> f32 {
        self.end_weight + (self.start_weight - self.end_weight) * fade_left
    }

    /// Calls `passed` with the fraction of the way to `destination` at each passing of the clip time `time`.
    /// The end of a step belongs to it; its start does only when the playhead is fresh.
    pub fn passings(&self, time: f32, destination: f64, mut passed: impl FnMut(f32)) {
        let distance = destination - self.elapsed;
        if self.is_fresh && self.starts_at(time, distance) {
            passed(0.0);
        }
        if self.duration == 0.0 || distance == 0.0 {
            return;
        }

        let time = f64::from(time);
        let length = f64::from(self.duration);
        let direction = distance.signum();
        let period = if self.wrap == Wrap::Loop { length } else { 2.0 * length };
        let is_passed_twice = self.wrap == Wrap::PingPong && time > 0.0 && time < length;
        let on_the_way_back = is_passed_twice.then_some(period - time);

        for first_passing in std::iter::once(time).chain(on_the_way_back) {
            // Both ends of a step are counted alike, so that no passing falls in two steps or in none.
            let laps = |elapsed: f64| ((elapsed - first_passing) * direction / period).floor() as i64;
            for lap in (laps(self.elapsed)..laps(destination)).take(MOST_LAPS) {
                let passing = first_passing + (lap + 1) as f64 * direction * period;
                passed(((passing - self.elapsed) / distance) as f32);
            }
        }
    }

    /// Whether a step of `distance` seconds sets out from the clip time `time`.
    fn starts_at(&self, time: f32, distance: f64) -> bool {
        // A loop's two ends are one point: a playhead that stands on one leaves from the other.
        let leaving_end = if distance < 0.0 { self.duration } else { 0.0 };
        let arriving_end = self.duration - leaving_end;
        self.time() == time || (self.wrap == Wrap::Loop && self.time() == arriving_end && time == leaving_end)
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

/// Makes every playhead fade out from the weight that it has with `fade_left` of the last fade to come.
pub(crate) fn begin_fading_out(playheads: &mut SmallVec<[Playhead; 2]>, fade_left: f32) {
    let wanted_count = playheads.iter().filter(|playhead| playhead.is_wanted()).count();
    for playhead in playheads.iter_mut() {
        playhead.start_weight = playhead.weight(fade_left);
        playhead.end_weight = 0.0;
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
