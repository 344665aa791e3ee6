//! How weights change over time. Each is a function of the time alone, so a step back undoes a step forward.

/// A mean is taken at moments this many seconds apart, or at [`MOST_MOMENTS`] moments.
const SECONDS_BETWEEN_MOMENTS: f64 = 1.0 / 120.0;
const MOST_MOMENTS: f64 = 256.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Fade {
    /// More than `length` after a step back past its start.
    pub seconds_left: f32,
    pub length: f32,
    /// Whether it carries on from a fade towards a moving goal, and so must not start from a standstill.
    pub is_under_way: bool,
}

impl Fade {
    pub const NONE: Self = Self::new(0.0);

    pub const fn new(seconds: f32) -> Self {
        Self { seconds_left: seconds, length: seconds, is_under_way: false }
    }

    #[inline]
    pub fn is_running(&self) -> bool {
        self.seconds_left > 0.0
    }

    pub fn has_just_begun(&self) -> bool {
        self.is_running() && self.seconds_left == self.length
    }

    /// The share of the fade that is still to come, from 1 down to 0.
    #[inline]
    pub fn share_left(&self) -> f32 {
        self.share_left_after(0.0)
    }

    #[inline]
    pub fn share_left_after(&self, seconds: f32) -> f32 {
        if !self.is_running() {
            return 0.0;
        }
        let share = ((self.seconds_left - seconds) / self.length).clamp(0.0, 1.0);
        if self.is_under_way { share * share } else { eased(share) }
    }

    /// The part of a step, which may go back, in which the fade runs.
    #[inline]
    pub fn part_of(&self, seconds: f64) -> f64 {
        if self.is_running() { seconds.min(self.seconds_left.into()) } else { 0.0 }
    }
}

/// Goes from 0 to 1 as `share` does, with no speed at either end.
#[inline]
pub(super) fn eased(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// The mean of a function of the moments from 0 to `seconds`.
pub(super) fn mean_over(seconds: f64, value_at: impl Fn(f64) -> f64) -> f64 {
    let count = (seconds.abs() / SECONDS_BETWEEN_MOMENTS).ceil().clamp(1.0, MOST_MOMENTS);
    let values = (0..count as u32).map(|moment| value_at(seconds * (f64::from(moment) + 0.5) / count));
    values.sum::<f64>() / count
}
