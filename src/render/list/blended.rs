//! Orders blended sections from back to front, and lets those share a draw whose order shows nowhere on the screen.

use super::draw_key::DrawKey;
use crate::bounds::Sphere;
use foldhash::HashMap;
use glam::{Mat4, Vec2, Vec3, Vec4Swizzles};

/// The screen is cut into this many cells each way.
const CELLS: usize = 64;
/// Lines and points reach past their vertices by about this much of clip space.
const LINE_REACH: f32 = 0.004;
/// A section joins the earliest of at most this many runs that would do.
const MOST_RUNS_TRIED: usize = 16;

/// The cells that an instance may cover, from the first to the last.
#[derive(Clone, Copy)]
pub(crate) struct Footprint([[u8; 2]; 2]);

impl Footprint {
    pub const EVERYWHERE: Self = Self([[0; 2], [CELLS as u8 - 1; 2]]);

    /// `margin` is in clip space.
    pub fn of(sphere: Sphere, to_clip: &Mat4, margin: Vec2) -> Self {
        let center = *to_clip * sphere.center.extend(1.0);
        let reach = |row: usize| sphere.radius * Vec3::length(to_clip.row(row).xyz());
        let (extent, [near, far]) =
            (Vec2::new(reach(0), reach(1)), [center.w - reach(3), center.w + reach(3)]);
        let [low, high] = [center.xy() - extent, center.xy() + extent];
        let corners = [
            (low / near).min(low / far) - margin - LINE_REACH,
            (high / near).max(high / far) + margin + LINE_REACH,
        ];
        let cell = |corner: Vec2| {
            corner.to_array().map(|place| (((place + 1.0) * (CELLS / 2) as f32) as u8).min(CELLS as u8 - 1))
        };
        if near > 0.0 && corners.iter().all(|corner| corner.is_finite()) {
            Self(corners.map(cell))
        } else {
            Self::EVERYWHERE
        }
    }

    fn rows(self, grid: &mut [u32]) -> impl Iterator<Item = &mut [u32]> {
        let [[left, bottom], [right, top]] = self.0.map(|corner| corner.map(usize::from));
        grid.chunks_mut(CELLS).take(top + 1).skip(bottom).filter_map(move |row| row.get_mut(left..=right))
    }
}

pub(crate) struct BlendedSection<T> {
    pub key: DrawKey,
    pub instance: T,
    pub footprint: Footprint,
    pub queue: i32,
    /// Along the view, from the eye.
    pub depth: f32,
}

struct Entry<T> {
    section: BlendedSection<T>,
    /// Its place in the order so far.
    place: u32,
    run: u32,
}

pub(super) struct BlendedSections<T> {
    entries: Vec<Entry<T>>,
    /// For each cell, the last run that draws there.
    grid: Vec<u32>,
    /// The last run of each key, and for each run the one before it with its key.
    last_runs: HashMap<DrawKey, u32>,
    earlier_runs: Vec<Option<u32>>,
}

impl<T> Default for BlendedSections<T> {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            grid: Vec::new(),
            last_runs: HashMap::default(),
            earlier_runs: Vec::new(),
        }
    }
}

impl<T: Copy> BlendedSections<T> {
    pub fn clear(&mut self) {
        self.entries.clear();
    }

    pub fn push(&mut self, section: BlendedSection<T>) {
        self.entries.push(Entry { section, place: self.entries.len() as u32, run: 0 });
    }

    /// The instances of each draw. Wherever two sections overlap, they come by their queues and then from back to front.
    pub fn runs(&mut self) -> impl Iterator<Item = (DrawKey, impl Iterator<Item = T>)> {
        self.entries.sort_unstable_by(|a, b| {
            let by_depth = b.section.depth.total_cmp(&a.section.depth);
            a.section.queue.cmp(&b.section.queue).then(by_depth).then(a.place.cmp(&b.place))
        });
        self.grid.clear();
        self.grid.resize(if self.entries.is_empty() { 0 } else { CELLS * CELLS }, 0);
        self.last_runs.clear();
        self.earlier_runs.clear();

        for (entry, place) in self.entries.iter_mut().zip(0..) {
            let BlendedSection { key, footprint, .. } = entry.section;
            let beneath =
                footprint.rows(&mut self.grid).fold(0, |most, row| row.iter().copied().fold(most, u32::max));
            let alike = std::iter::successors(self.last_runs.get(&key).copied(), |&run| {
                self.earlier_runs[run as usize]
            });
            let run =
                alike.take(MOST_RUNS_TRIED).take_while(|&run| run >= beneath).last().unwrap_or_else(|| {
                    let run = self.earlier_runs.len() as u32;
                    self.earlier_runs.push(self.last_runs.insert(key, run));
                    run
                });
            for row in footprint.rows(&mut self.grid) {
                row.fill(run);
            }
            (entry.run, entry.place) = (run, place);
        }
        self.entries.sort_unstable_by_key(|entry| (entry.run, entry.place));
        let runs = self.entries.chunk_by(|a, b| a.run == b.run);
        runs.map(|run| (run[0].section.key, run.iter().map(|entry| entry.section.instance)))
    }
}
