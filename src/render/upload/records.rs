//! Writes the records of instances, whether they were posed or play from tables, and notes where their data went.

use super::layout::{Layout, RECORD_HEADER};
use super::uploads::{Chunk, UploadId};
use crate::anim::{MaterialProperty, SteadyPlayback};
use crate::gl::Texel;
use crate::model::Model;
use crate::pose::{JobPool, run_jobs, to_rows};
use crate::render::far::tables::{ModelTables, PlacedTable};
use crate::render::known_scenes::{SceneRecords, SlotUpload};
use crate::render::pose::poser::PoseRequest;
use crate::render::pose::results::{FramePoses, SectionPose};
use crate::scene::{Instance, RecordHeader, Scene};
use crate::visibility::Shortcut;
use fearless_simd::{Level, dispatch};
use glam::Vec4;

/// Records that one job writes.
const JOB_SIZE: usize = 4096;

/// The input of writing one chunk's records.
pub(crate) struct RecordWriter<'a> {
    pub scene: &'a Scene,
    pub poses: &'a FramePoses,
    pub model: &'a Model,
    pub shortcut: Shortcut,
    pub chunk: &'a Chunk,
    pub chunk_number: u32,
    pub requests: &'a [PoseRequest],
}

impl RecordWriter<'_> {
    /// Fills the chunk's span in order, as mapped memory wants.
    pub fn write(&self, texels: &mut [Texel], records: &mut SceneRecords) {
        let layout = &self.chunk.layout;
        let channel_count = self.model.channel_count();
        let weights = self.poses.channels.starting_at(self.chunk.first_results.channel);
        let outlines = self.poses.outlines.starting_at(self.chunk.first_results.outline);
        let is_plain = layout.record_texels() == RECORD_HEADER;

        for (index, texels) in texels.chunks_mut(layout.record_texels()).enumerate() {
            let slot = self.requests[index].slot as usize;
            let summary = &self.scene.summaries[slot];
            let mut is_mirrored = summary.is_mirrored;
            let mut header = self.scene.headers[slot];
            if summary.is_attached {
                let resolved = records.carried.world(self.scene, slot);
                is_mirrored = resolved.matrix3.determinant() < 0.0;
                header.transform = to_rows(&resolved);
            }

            write_header(&header, texels);
            if !is_plain {
                let own_weights = &weights[index * layout.frame_count * channel_count..];
                self.write_the_rest(slot, &header, own_weights, texels);
            }
            records.uploads[slot] = SlotUpload {
                revision: self.scene.revision,
                id: UploadId { chunk: self.chunk_number, index: index as u32 },
                first_cached_vertex: None,
                is_mirrored,
                is_split: outlines[index].is_mirrored
                    || self.model.prepared.is_drawn_by_section(summary.has_colors),
                shortcut: self.shortcut,
                shown_in_frame: records.uploads[slot].shown_in_frame,
            };
        }
    }

    /// Writes what follows an instance's first header: effects, colours, weights and the previous frame's record.
    fn write_the_rest(&self, slot: usize, header: &RecordHeader, weights: &[f32], texels: &mut [Texel]) {
        let layout = &self.chunk.layout;
        let channel_count = self.model.channel_count();
        let summary = &self.scene.summaries[slot];
        let instance = &self.scene.instances[slot];
        for (frames_ago, record) in texels.chunks_mut(layout.record).enumerate() {
            if frames_ago > 0 {
                let transform =
                    instance.previous_frame().map_or(header.transform, |previous| to_rows(&previous.world));
                write_header(&RecordHeader { transform, ..*header }, record);
            }
            if summary.has_effect {
                write_effect(instance, frames_ago, record);
            }
            if let Some(first) = layout.colors {
                write_colors(self.scene, slot, &mut record[first..layout.channels]);
            }
            let own_weights = &weights[frames_ago * channel_count..][..channel_count];
            record[layout.channels..].as_flattened_mut()[..channel_count].copy_from_slice(own_weights);
        }
    }
}

#[inline]
fn write_header(header: &RecordHeader, record: &mut [Texel]) {
    let record = &mut record[..RECORD_HEADER];
    record[..3].copy_from_slice(&header.transform);
    record[3] = header.tint.into();
    record[4] = header.user_data.into();
}

fn write_effect(instance: &Instance, frames_ago: usize, record: &mut [Texel]) {
    let input = match frames_ago {
        0 => instance.effect().map(|applied| applied.input),
        _ => instance.previous_effect_input(),
    };
    let texels = input.unwrap_or_default().texels();
    record[RECORD_HEADER..][..texels.len()].copy_from_slice(&texels);
}

/// Writes the flash with the opacity, and then each material's colour. A negative alpha leaves that to its tracks.
fn write_colors(scene: &Scene, slot: usize, texels: &mut [Texel]) {
    let instance = &scene.instances[slot];
    let own = instance.colors();
    texels[0] = instance.flash().extend(instance.opacity() * scene.summaries[slot].carriers_opacity).into();
    for ((texel, material), (id, _)) in
        texels[1..].iter_mut().zip(&instance.model.asset().materials).zip(instance.model.materials().iter())
    {
        let is_animated = material.tracks.first(MaterialProperty::BaseColor).is_some();
        let default = if is_animated { Vec4::NEG_ONE } else { material.base_color };
        *texel = own.and_then(|own| own.materials.get(id)).copied().unwrap_or(default).into();
    }
}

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
                write_colors(scene, slot, &mut record[first..self.layout.channels]);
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

        let weights = record[self.layout.channels..].as_flattened_mut();
        if !weights.is_empty() {
            let [from, to] = [first, second].map(|at| at.placed.table.channels(at.frame));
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
