//! Writes the records of instances that play from tables. They are not posed, and have no palette.

use super::tables::{ModelTables, PlacedTable};
use crate::anim::SteadyPlayback;
use crate::gl::Texel;
use crate::model::Model;
use crate::pose::{JobPool, run_jobs, to_rows};
use crate::render::posing::results::SectionPose;
use crate::render::upload::layout::{Layout, RECORD_HEADER};
use crate::render::upload::records::{write_colors, write_header};
use crate::scene::{RecordHeader, Scene};
use fearless_simd::{Level, dispatch};

/// Records that one job writes.
const JOB_SIZE: usize = 4096;

/// The input of writing one chunk's records.
pub(crate) struct TableRecordWriter<'a> {
    pub scene: &'a Scene,
    pub model: &'a Model,
    pub tables: &'a ModelTables,
    pub layout: &'a Layout,
}

/// A frame of a table.
#[derive(Clone, Copy)]
struct TableFrame<'a> {
    placed: &'a PlacedTable,
    frame: usize,
}

impl TableRecordWriter<'_> {
    pub fn write(&self, pool: Option<&dyn JobPool>, slots: &[u32], texels: &mut [Texel]) {
        let mut jobs = slots.chunks(JOB_SIZE).zip(texels.chunks_mut(JOB_SIZE * self.layout.record_texels()));
        // The newer instruction sets round in one instruction, where the oldest calls a function.
        run_jobs(
            pool,
            jobs.len(),
            || jobs.next(),
            |(slots, texels)| dispatch!(Level::new(), _simd => self.write_job(slots, texels)),
        );
    }

    /// Moves the `sections` of these instances, one instance after another, to where their tables put them.
    pub fn place_sections(&self, slots: &[u32], sections: &mut [SectionPose]) {
        let now = self.scene.clock.now();
        let section_count = self.model.prepared.section_centers.len();
        for (&slot, poses) in slots.iter().zip(sections.chunks_exact_mut(section_count)) {
            let playback = self.scene.playback_at(slot as usize, 0);
            let Some(first) = self.frame_of(&playback, 0, now) else { continue };
            let second = self.frame_of(&playback, 1, now).unwrap_or(first);
            for (pose, section) in poses.iter_mut().zip(self.model.asset().sections()) {
                let [from, to] = [first, second]
                    .map(|at| SectionPose::new(section, at.placed.table.palette(at.frame), None).center);
                pose.center = from.lerp(to, playback.second_weight);
            }
        }
    }

    #[inline(always)]
    fn write_job(&self, slots: &[u32], texels: &mut [Texel]) {
        let scene = self.scene;
        let now = scene.clock.now();
        for (&slot, records) in slots.iter().zip(texels.chunks_exact_mut(self.layout.record_texels())) {
            let slot = slot as usize;
            let header = &scene.headers[slot];
            let (record, previous_record) = records.split_at_mut(self.layout.record);
            // `playback_at` gives the steady playback too, but copies it, which a large crowd would feel.
            let steady = &scene.playbacks[slot];
            if steady.clips().is_empty() {
                self.write_record(header, &scene.playback_at(slot, 0), now, record);
            } else {
                self.write_record(header, steady, now, record);
            }

            if let Some(first) = self.layout.colors {
                write_colors(&scene.instances[slot], &mut record[first..self.layout.morph_weights]);
            }

            if !previous_record.is_empty() {
                let previous = scene.instances[slot].previous_frame();
                let transform = previous.map_or(header.transform, |previous| to_rows(&previous.world));
                let previous_header = RecordHeader { transform, ..*header };
                self.write_record(&previous_header, &scene.playback_at(slot, 1), now, previous_record);
            }
        }
    }

    #[inline(always)]
    fn write_record(&self, header: &RecordHeader, playback: &SteadyPlayback, now: f64, record: &mut [Texel]) {
        // The cull stage has seen to it that the first clip has a table.
        let Some(first) = self.frame_of(playback, 0, now) else { return };
        let second = self.frame_of(playback, 1, now).unwrap_or(first);
        let weight = playback.second_weight;

        let palette_texels = 3 * self.model.asset().bones.len();
        let texel_of = |at: TableFrame| (at.placed.first_texel + at.frame * palette_texels) as u32 as f32;
        write_header(header, record);
        record[RECORD_HEADER] = [texel_of(first), texel_of(second), weight, 0.0];

        let weights = record[self.layout.morph_weights..].as_flattened_mut();
        if !weights.is_empty() {
            let [from, to] = [first, second].map(|at| at.placed.table.morph_weights(at.frame));
            for ((mixed, from), to) in weights.iter_mut().zip(from).zip(to) {
                *mixed = from + (to - from) * weight;
            }
        }
    }

    #[inline(always)]
    fn frame_of(&self, playback: &SteadyPlayback, index: usize, now: f64) -> Option<TableFrame<'_>> {
        let placed = self.tables.table(*playback.clips().get(index)?)?;
        Some(TableFrame { placed, frame: placed.table.frame_at(playback.time(index, now)) })
    }
}
