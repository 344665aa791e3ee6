//! Finds the keys around a time, with no hint.

/// Key times that never decrease, indexed by equal bins so that any time costs the same.
#[derive(Clone, Debug)]
pub(super) struct Timeline {
    pub times: Vec<f32>,
    /// How many keys lie in earlier bins; one entry more than there are bins.
    keys_before: Vec<u32>,
    bins_per_second: f32,
}

/// The keys on both sides of a time. Outside the keys, both are the nearest one.
pub(super) struct KeyInterval {
    pub from: usize,
    pub to: usize,
    /// How far the time is from one to the other, from 0 to 1.
    pub fraction: f32,
}

impl Timeline {
    /// `times` must not be empty.
    pub fn new(mut times: Vec<f32>) -> Self {
        times.shrink_to_fit();
        let span = times[times.len() - 1] - times[0];
        let bins_per_second = if span > 1e-9 { times.len() as f32 / span } else { 0.0 };
        let mut timeline = Self { keys_before: vec![0; times.len() + 1], times, bins_per_second };
        for key in 0..timeline.times.len() {
            let bin = timeline.bin(timeline.times[key]);
            timeline.keys_before[bin + 1] += 1;
        }
        for bin in 1..timeline.keys_before.len() {
            timeline.keys_before[bin] += timeline.keys_before[bin - 1];
        }
        timeline
    }

    #[inline(always)]
    fn bin(&self, time: f32) -> usize {
        (((time - self.times[0]) * self.bins_per_second) as u32 as usize).min(self.times.len() - 1)
    }

    #[inline(always)]
    pub fn locate(&self, time: f32) -> KeyInterval {
        let bin = self.bin(time);
        let first = self.keys_before[bin] as usize;
        let end = self.keys_before[bin + 1] as usize;

        // Evenly spaced keys leave one or two to a bin; clustered ones fall back to bisection.
        let next = first + self.times[first..end].partition_point(|&key| key <= time);
        if next == 0 || next == self.times.len() {
            let nearest = next.saturating_sub(1);
            return KeyInterval { from: nearest, to: nearest, fraction: 0.0 };
        }
        let before = self.times[next - 1];
        let after = self.times[next];
        KeyInterval { from: next - 1, to: next, fraction: (time - before) / (after - before) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bins_agree_with_a_linear_search() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..300 {
            let mut times: Vec<f32> =
                (0..rng.usize(1..40)).map(|_| (rng.f32().powi(6) * 900.0).round() / 90.0).collect();
            times.sort_by(f32::total_cmp);
            let timeline = Timeline::new(times.clone());
            for time in times.iter().copied().chain((0..40).map(|_| rng.f32() * 12.0 - 1.0)) {
                let expected = times.iter().rposition(|&key| key <= time).unwrap_or(0);
                assert_eq!(timeline.locate(time).from, expected, "{time} in {times:?}");
            }
        }
    }
}
