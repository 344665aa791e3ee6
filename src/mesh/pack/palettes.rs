//! Splits a batch into runs of primitives whose bones fit a uniform array.
//!
//! Vertices are not duplicated: each run has a small table that takes a bone to its palette slot.

use super::table::Texel;
use crate::mesh::influences::Influences;
use std::ops::Range;

const SLOTS_PER_TEXEL: usize = 4;

/// Marks a bone that no run has used yet.
const NO_RUN: usize = usize::MAX;

/// A batch's primitives, with the bones that move their vertices.
pub(crate) struct SkinnedPrimitives<'a> {
    pub indices: &'a [u32],
    /// Where each section's indices begin, and where the last ends.
    pub section_starts: &'a [usize],
    /// How many indices make one primitive.
    pub corners: usize,
    pub influences: &'a Influences,
    /// The span of the model's bones that `influences` use.
    pub bones: Range<u32>,
}

/// Primitives that are drawn with one palette.
#[derive(Debug)]
pub(crate) struct Run {
    pub indices: Range<usize>,
    /// The model's bone in each slot.
    pub bones: Vec<u32>,
    /// The table texel that would hold the slot of the batch's first bone. Only the texels from the run's
    /// lowest bone to its highest are stored.
    pub slots: i32,
}

/// Runs in index order. None crosses the start of a section.
#[derive(Debug)]
pub(crate) struct Palettes(Vec<Run>);

impl Palettes {
    /// Splits `primitives` at each section and wherever a palette of `capacity` bones fills up, and
    /// adds the slots to `table`. Returns `None` if one primitive alone needs more bones.
    pub fn split(primitives: SkinnedPrimitives, capacity: usize, table: &mut Vec<Texel>) -> Option<Self> {
        let SkinnedPrimitives { indices, section_starts, corners, influences, bones } = primitives;

        let mut builder = RunBuilder { runs: Vec::new(), last_run_of: vec![NO_RUN; bones.end as usize] };
        let mut needed = Vec::new();
        for &[section_start, section_end] in section_starts.array_windows() {
            for start in (section_start..section_end).step_by(corners) {
                let end = start + corners;
                needed.clear();
                needed.extend(influences.bones_of(&indices[start..end]));
                needed.sort_unstable();
                needed.dedup();
                if needed.len() > capacity {
                    return None;
                }

                if start == section_start || builder.palette_size_with(&needed) > capacity {
                    builder.begin_run(start);
                }
                builder.extend_run(end, &needed);
            }
        }

        for run in &mut builder.runs {
            run.write_slots(bones.start, table);
        }
        Some(Self(builder.runs))
    }

    /// The runs that make up `indices`, which must begin and end where sections do.
    pub fn runs(&self, indices: &Range<usize>) -> &[Run] {
        let Self(runs) = self;
        let start = runs.partition_point(|run| run.indices.start < indices.start);
        let end = runs.partition_point(|run| run.indices.start < indices.end);
        &runs[start..end]
    }
}

/// Grows the last of its runs, one primitive at a time.
struct RunBuilder {
    runs: Vec<Run>,
    /// For each bone, the last run that uses it.
    last_run_of: Vec<usize>,
}

impl RunBuilder {
    fn begin_run(&mut self, start: usize) {
        self.runs.push(Run { indices: start..start, bones: Vec::new(), slots: 0 });
    }

    /// How many bones the current run would have if it took `bones` too.
    fn palette_size_with(&self, bones: &[u32]) -> usize {
        let current = self.runs.len() - 1;
        let new_bones = bones.iter().filter(|&&bone| self.last_run_of[bone as usize] != current);
        self.runs[current].bones.len() + new_bones.count()
    }

    /// Extends the current run to the index `end`, over a primitive that needs `bones`.
    fn extend_run(&mut self, end: usize, bones: &[u32]) {
        let current = self.runs.len() - 1;
        let run = &mut self.runs[current];
        run.indices.end = end;

        for &bone in bones {
            if self.last_run_of[bone as usize] != current {
                self.last_run_of[bone as usize] = current;
                run.bones.push(bone);
            }
        }
    }
}

impl Run {
    /// Sorts the palette, and adds the slot of each of its bones to `table`.
    fn write_slots(&mut self, first_bone: u32, table: &mut Vec<Texel>) {
        self.bones.sort_unstable();

        let texel_of = |bone: u32| (bone - first_bone) as usize / SLOTS_PER_TEXEL;
        let lowest = texel_of(self.bones[0]);
        let highest = texel_of(self.bones[self.bones.len() - 1]);
        let start = table.len();
        table.resize(start + highest - lowest + 1, Texel::default());

        for (&bone, slot) in self.bones.iter().zip(0..) {
            let component = (bone - first_bone) as usize % SLOTS_PER_TEXEL;
            table[start + texel_of(bone) - lowest][component] = slot;
        }
        self.slots = start as i32 - lowest as i32;
    }
}
