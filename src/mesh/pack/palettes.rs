//! Splits a batch into runs of primitives whose bones fit a uniform array.
//!
//! Vertices are not duplicated: each run has a small table that takes a bone to its palette slot.

use crate::mesh::Influences;
use std::ops::Range;

/// Primitives that are drawn with one palette.
#[derive(Debug)]
pub(crate) struct Run {
    pub indices: Range<usize>,
    /// The model's bone in each slot.
    pub bones: Vec<u32>,
    /// The table texel, four bones to each, that would hold the slot of the batch's first bone.
    pub slots: i32,
}

/// Runs in index order. None crosses the start of a section.
#[derive(Debug)]
pub(crate) struct Palettes(Vec<Run>);

impl Palettes {
    /// Splits `indices` at each of `starts` and wherever a palette of `capacity` bones fills up, and
    /// adds the slots to `table`. Returns `None` if one primitive alone needs more bones.
    pub fn split(
        (indices, starts, corners): (&[u32], &[usize], usize),
        (influences, bones): (&Influences, Range<u32>),
        capacity: usize,
        table: &mut Vec<[u32; 4]>,
    ) -> Option<Self> {
        let mut runs: Vec<Run> = Vec::new();
        let mut last_run_of = vec![usize::MAX; bones.end as usize];
        let mut needed = Vec::new();
        for section in starts.windows(2) {
            for start in (section[0]..section[1]).step_by(corners) {
                needed.clear();
                let vertices = indices[start..start + corners].iter();
                needed.extend(vertices.flat_map(|&vertex| influences.of(vertex as usize)).map(|pair| pair.0));
                needed.sort_unstable();
                needed.dedup();
                if needed.len() > capacity {
                    return None;
                }
                let fits = |run: &Run| {
                    let new = needed.iter().filter(|&&bone| last_run_of[bone as usize] != runs.len() - 1);
                    run.bones.len() + new.count() <= capacity
                };
                if start == section[0] || !runs.last().is_some_and(fits) {
                    runs.push(Run { indices: start..start, bones: Vec::new(), slots: 0 });
                }
                let current = runs.len() - 1;
                runs[current].indices.end = start + corners;
                for &bone in &needed {
                    if std::mem::replace(&mut last_run_of[bone as usize], current) != current {
                        runs[current].bones.push(bone);
                    }
                }
            }
        }
        runs.iter_mut().for_each(|run| run.write_slots(bones.start, table));
        Some(Self(runs))
    }

    /// The runs that make up a range of whole sections.
    pub fn runs(&self, indices: &Range<usize>) -> &[Run] {
        let before = |index: usize| self.0.partition_point(|run| run.indices.start < index);
        &self.0[before(indices.start)..before(indices.end)]
    }
}

impl Run {
    fn write_slots(&mut self, first_bone: u32, table: &mut Vec<[u32; 4]>) {
        self.bones.sort_unstable();
        let texel = |bone: u32| (bone - first_bone) as usize / 4;
        let (start, lowest) = (table.len(), texel(self.bones[0]));
        table.resize(start + texel(self.bones[self.bones.len() - 1]) - lowest + 1, [0; 4]);
        for (&bone, slot) in self.bones.iter().zip(0..) {
            table[start + texel(bone) - lowest][(bone - first_bone) as usize % 4] = slot;
        }
        self.slots = start as i32 - lowest as i32;
    }
}
