//! Blend shapes whose weights follow that of another, as FBX's in-between shapes do.

use crate::handle::MorphId;

/// Adds a weight to `morph` that is 1 where the weight of `driver` is `peak`, and follows a line on either side.
#[derive(Clone, Copy, Debug)]
pub(crate) struct InBetween {
    pub morph: MorphId,
    pub driver: MorphId,
    pub peak: f32,
    pub below: Flank,
    pub above: Flank,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Flank {
    /// The change of the added weight for each unit of the driver's.
    pub slope: f32,
    /// Whether the line goes on without end, as it does beyond a channel's outermost shapes. Otherwise it stops at 0.
    pub is_endless: bool,
}

impl Flank {
    /// The line from 1 at `peak` to 0 at `foot`.
    #[cfg(feature = "fbx")]
    pub fn between(peak: f32, foot: f32, is_endless: bool) -> Self {
        Self { slope: (peak - foot).recip(), is_endless }
    }
}

/// Turns the weights of a pose into those that move vertices.
#[inline]
pub(crate) fn add_in_betweens(in_betweens: &[InBetween], weights: &mut [f32]) {
    for &InBetween { morph, driver, peak, below, above } in in_betweens {
        let past_peak = weights[driver.index()] - peak;
        let flank = if past_peak < 0.0 { below } else { above };
        let added = 1.0 + flank.slope * past_peak;
        weights[morph.index()] += if flank.is_endless { added } else { added.max(0.0) };
    }
}
