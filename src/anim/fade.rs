//! How weights change over time. Each is a function of the time alone, so a step back undoes a step forward.

/// A mean over a whole fade is taken in this many pieces, and none in more than the second number.
const PIECES_OF_FADE: f64 = 16.0;
const MOST_PIECES: f64 = 96.0;
/// Gauss and Legendre's rule of three points: where each lies in a piece, and its weight.
const POINTS: [(f64, f64); 3] =
    [(0.112_701_665_379_258_3, 5.0 / 18.0), (0.5, 8.0 / 18.0), (0.887_298_334_620_741_7, 5.0 / 18.0)];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Fade {
    /// More than `length` after a step back past its start.
    pub seconds_left: f64,
    pub length: f32,
    /// Whether it carries on from a fade towards a moving goal, and so must not start from a standstill.
    pub is_under_way: bool,
}

impl Fade {
    pub const NONE: Self = Self::new(0.0);

    pub const fn new(seconds: f32) -> Self {
        Self { seconds_left: seconds as f64, length: seconds, is_under_way: false }
    }

    #[inline]
    pub fn is_running(&self) -> bool {
        self.seconds_left > 0.0
    }

    pub fn has_just_begun(&self) -> bool {
        self.is_running() && self.seconds_left == f64::from(self.length)
    }

    /// The share of the fade that is still to come, from 1 down to 0.
    #[inline]
    pub fn share_left(&self) -> f32 {
        self.share_left_after(0.0) as f32
    }

    #[inline]
    pub fn share_left_after(&self, seconds: f64) -> f64 {
        if !self.is_running() {
            return 0.0;
        }
        let share = ((self.seconds_left - seconds) / f64::from(self.length)).clamp(0.0, 1.0);
        if self.is_under_way { share * share } else { share * share * (3.0 - 2.0 * share) }
    }

    /// The mean over the next `seconds` of a function of the share that is left. It is so exact that it does not show how time
    /// was cut into steps.
    pub fn mean_over(&self, seconds: f64, value_of: impl Fn(f64) -> f64) -> f64 {
        mean_over(seconds, f64::from(self.length) / PIECES_OF_FADE, |moment| {
            value_of(self.share_left_after(moment))
        })
    }

    /// The part of a step, which may go back, in which the fade runs.
    #[inline]
    pub fn part_of(&self, seconds: f64) -> f64 {
        if self.is_running() { seconds.min(self.seconds_left) } else { 0.0 }
    }
}

/// Goes from 0 to 1 as `share` does, with no speed at either end.
#[inline]
pub(super) fn eased(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// The mean of a function of the moments from 0 to `seconds`, which is smooth within any `piece` of seconds.
pub(super) fn mean_over(seconds: f64, piece: f64, value_at: impl Fn(f64) -> f64) -> f64 {
    if seconds == 0.0 {
        return value_at(0.0);
    }
    let count = (seconds.abs() / piece).ceil().clamp(1.0, MOST_PIECES);
    let mut sum = 0.0;
    for index in 0..count as u32 {
        for (place, weight) in POINTS {
            sum += weight * value_at(seconds * (f64::from(index) + place) / count);
        }
    }
    sum / count
}
