//! A position in a clip.

use crate::ClipId;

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
