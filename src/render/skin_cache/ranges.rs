//! The free ranges of a buffer. Taking and giving cost the logarithm of their number, however scattered they are.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

#[derive(Default)]
pub(super) struct FreeRanges {
    /// The end of each, by its start. No two touch.
    ends: BTreeMap<usize, usize>,
    /// The length and the start of each.
    by_length: BTreeSet<(usize, usize)>,
}

impl FreeRanges {
    /// From the shortest range that is long enough.
    pub fn take(&mut self, count: usize) -> Option<Range<usize>> {
        let &(length, start) = self.by_length.range((count, 0)..).next()?;
        self.remove(start..start + length);
        self.give(start + count..start + length);
        Some(start..start + count)
    }

    pub fn give(&mut self, mut range: Range<usize>) {
        if let Some((&start, &end)) =
            self.ends.range(..range.start).next_back().filter(|&(_, &end)| end == range.start)
        {
            self.remove(start..end);
            range.start = start;
        }
        if let Some(&end) = self.ends.get(&range.end) {
            self.remove(range.end..end);
            range.end = end;
        }
        if !range.is_empty() {
            self.ends.insert(range.start, range.end);
            self.by_length.insert((range.len(), range.start));
        }
    }

    fn remove(&mut self, range: Range<usize>) {
        self.ends.remove(&range.start);
        self.by_length.remove(&(range.len(), range.start));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn taken_ranges_never_overlap_and_join_again_when_given_back() {
        let (mut free, mut rng) = (FreeRanges::default(), fastrand::Rng::with_seed(1));
        free.give(0..1000);
        let mut taken: Vec<Range<usize>> = Vec::new();
        for _ in 0..5000 {
            if let Some(new) = rng.bool().then(|| free.take(rng.usize(1..40))).flatten() {
                assert!(
                    new.end <= 1000 && taken.iter().all(|old| old.end <= new.start || new.end <= old.start)
                );
                taken.push(new);
            } else if !taken.is_empty() {
                free.give(taken.swap_remove(rng.usize(..taken.len())));
            }
        }
        for range in taken {
            free.give(range);
        }
        assert_eq!(free.take(1000), Some(0..1000));
    }
}
