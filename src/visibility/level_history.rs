//! Chooses levels of detail so that none flickers.

use crate::spare_memory::shrink_if_sparse;

/// A coarser level is taken only once its error is this share of what is allowed.
const HYSTERESIS: f32 = 0.85;

/// The levels at which one renderer has drawn each slot of a scene.
#[derive(Default)]
pub(crate) struct LevelHistory {
    slots: Vec<RecentLevels>,
    frame: u32,
}

/// Several frames are kept, since each of several views may have its own level, and its own frames.
#[derive(Clone, Copy, Default)]
struct RecentLevels {
    /// The frame that `latest` belongs to.
    frame: u32,
    /// A bit for each level that was drawn in that frame.
    latest: u16,
    /// The levels of the frames in which it was drawn before, from the newest on.
    earlier: [u16; 5],
}

impl LevelHistory {
    pub fn begin_frame(&mut self) {
        self.frame = self.frame.wrapping_add(1);
    }

    /// Forgets the slots that are gone.
    pub fn truncate(&mut self, slot_count: usize) {
        self.slots.truncate(slot_count);
        shrink_if_sparse(&mut self.slots);
    }

    /// Covers `slot_count` slots, in parts of `part_length` for jobs to share.
    pub(super) fn parts(
        &mut self,
        slot_count: usize,
        part_length: usize,
    ) -> impl Iterator<Item = HistoryPart<'_>> {
        if slot_count > 0 {
            self.slots.resize(slot_count, RecentLevels::default());
        }
        let frame = self.frame;
        self.slots.chunks_mut(part_length).enumerate().map(move |(index, slots)| HistoryPart {
            slots,
            first_slot: index * part_length,
            frame,
        })
    }
}

/// The history of some consecutive slots.
#[derive(Default)]
pub(super) struct HistoryPart<'a> {
    slots: &'a mut [RecentLevels],
    first_slot: usize,
    frame: u32,
}

impl HistoryPart<'_> {
    /// The level to draw, given the error of each level after the first. Within a frame, the same arguments
    /// always give the same.
    #[inline(always)]
    pub fn choose(&mut self, slot: usize, errors: &[f32], allowed: f32) -> u8 {
        let recent = &mut self.slots[slot - self.first_slot];
        if recent.frame != self.frame {
            let [a, b, c, d, _] = recent.earlier;
            *recent = RecentLevels { frame: self.frame, latest: 0, earlier: [recent.latest, a, b, c, d] };
        }

        // From the coarsest down, since that is where most of a large crowd is.
        let coarsest_within =
            |limit: f32| errors.iter().rposition(|&error| error <= limit).map_or(0, |index| index + 1) as u32;
        let finest = coarsest_within(allowed * HYSTERESIS);
        if finest as usize == errors.len() {
            recent.latest |= 1 << finest;
            return finest as u8;
        }
        let coarsest = coarsest_within(allowed);

        let acceptable = (2 << coarsest) - (1 << finest);
        let recently_drawn = recent.earlier.iter().find_map(|levels| (levels & acceptable).checked_ilog2());

        // With no level to stay at, an instance that comes from finer levels stops at the first that will do.
        let last_frame = recent.earlier[0];
        let comes_from_finer = last_frame != 0 && last_frame < 1 << finest;
        let level = recently_drawn.unwrap_or(if comes_from_finer { finest } else { coarsest });
        recent.latest |= 1 << level;
        level as u8
    }
}
