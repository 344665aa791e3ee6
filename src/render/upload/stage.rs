//! Writes the records of what has been posed or plays from tables, and fills the skin cache.

use super::layout::{Purpose, UploadKind};
use super::records::{RecordWriter, TableRecordWriter};
use super::uploads::{Chunk, Uploads};
use crate::error::Result;
use crate::render::catch_up::queue::TableKey;
use crate::render::list::draw_list::Drawn;
use crate::render::programs::variant::Output;
use crate::render::skin_cache::feedback::WatchedFill;
use crate::render::skin_cache::skin_cache::SkinCache;
use crate::render::stages::{HostFramebuffer, Stages};
use crate::render::submit::submitter::Submitter;
use crate::scene::Scene;
use std::ops::Range;

impl Stages<'_> {
    pub fn upload(&mut self, scene: &Scene, framebuffer: HostFramebuffer) -> Result<()> {
        let posed_count = self.queue.chunk_requests.len();
        let first_chunk = self.uploads.chunks.len() - posed_count;
        for index in 0..posed_count {
            self.write_records(scene, first_chunk + index, self.queue.chunk_requests[index].clone())?;
        }
        self.write_table_records(scene)?;
        self.fill_skin_cache(scene.frame_count(), framebuffer)
    }

    fn write_records(&mut self, scene: &Scene, chunk_number: usize, requests: Range<usize>) -> Result<()> {
        let Uploads { streams, groups, chunks, .. } = &mut *self.uploads;
        let chunk = &chunks[chunk_number];
        let group = &groups[chunk.group as usize];
        let requests = &self.queue.requests[requests];
        let writer = RecordWriter {
            scene,
            poses: self.poses,
            model: &group.model,
            shortcut: group.shortcut,
            chunk,
            chunk_number: chunk_number as u32,
            requests,
        };
        streams
            .get_mut(chunk.layout.stream)
            .fill(self.gl, chunk.records, |texels| writer.write(texels, self.records))?;

        self.stats.uploaded += requests.len();
        if chunk.layout.is_fallback {
            self.stats.texture_fallbacks += requests.len();
        }
        if group.purpose != Purpose::Direct {
            for slot in requests.iter().map(|request| request.slot as usize) {
                let upload = &mut self.records.uploads[slot];
                upload.first_cached_vertex = self.skin_cache.leases.first_vertex(&scene.instances[slot]);
                if group.purpose == Purpose::Skinning {
                    self.skin_cache.stale.push(Drawn::of(upload));
                }
            }
        }
        Ok(())
    }

    /// Uploads the instances that play from tables.
    fn write_table_records(&mut self, scene: &Scene) -> Result<()> {
        for (TableKey { shortcut, .. }, mut slots) in self.queue.from_tables.iter() {
            let model = &scene.summaries[slots[0] as usize].model;
            let kind = UploadKind {
                model,
                effect: None,
                purpose: Purpose::Direct,
                shortcut,
                has_colors: scene.summaries[slots[0] as usize].has_colors,
                frame_count: scene.frame_count(),
            };
            let group = self.uploads.group_of(self.gl, self.config, &mut self.resources.geometry, kind)?;
            let layout = &self.uploads.groups[group as usize].layout;

            let Some(tables) = self.resources.tables.of(model) else { continue };
            let writer = TableRecordWriter { scene, model, tables, layout };
            self.stats.uploaded += slots.len();

            let stream = self.uploads.streams.get_mut(layout.stream);
            while !slots.is_empty() {
                let records = stream.reserve(self.gl, slots.len(), layout.record_texels())?;
                let (in_chunk, later) = slots.split_at(records.count);
                stream.fill(self.gl, records, |texels| writer.write(self.pool, in_chunk, texels))?;
                self.records.note_table_uploads(scene, in_chunk, self.uploads.chunks.len() as u32, shortcut);

                // Only the sorting of blended meshes needs to know where each instance's sections are.
                let first_results = self.poses.next_offsets();
                let shares_results = !model.prepared.has_blended;
                if shares_results {
                    self.poses.append_unposed(model, 1);
                } else {
                    writer.place_sections(in_chunk, self.poses.append_unposed(model, in_chunk.len()));
                }

                self.uploads.chunks.push(Chunk {
                    group,
                    drawn_group: group,
                    layout: *layout,
                    records,
                    first_palette: 0,
                    first_results,
                    shares_results,
                });
                slots = later;
            }
        }
        Ok(())
    }

    /// Deforms the instances whose cached vertices are stale, now that their palettes are uploaded.
    fn fill_skin_cache(&mut self, frame_count: usize, framebuffer: HostFramebuffer) -> Result<()> {
        let Some(cache) = self.skin_cache.leases.buffer().filter(|_| !self.skin_cache.stale.is_empty())
        else {
            return Ok(());
        };
        let SkinCache { stale, pool, feedback, leases, receipts, .. } = &mut *self.skin_cache;
        let watched = WatchedFill { receipts, number: leases.next_fill };
        leases.next_fill += 1;

        self.stats.skinned += stale.len();
        // In the order of the cache, neighbours can be captured straight into it.
        stale.sort_unstable_by_key(|drawn| (drawn.upload.chunk, drawn.first_cached_vertex));
        let output = Output::for_skinning(self.config, frame_count);
        self.list.list_captures(self.gl, &mut self.resources.geometry, self.uploads, output, stale)?;

        if let Output::Compute { .. } = output {
            return watched.run(self.gl, cache, stale[0].first_cached_vertex as usize, || {
                self.stats.dispatches +=
                    pool.dispatch(self.gl, &mut self.resources.programs, self.uploads, self.list, cache)?;
                Ok(())
            });
        }
        let target = match framebuffer {
            HostFramebuffer::Complete => None,
            HostFramebuffer::Unknown => Some(feedback.idle_target(self.gl)?),
        };
        self.list.write_addresses(self.gl, self.uploads, self.pool)?;
        let Self { gl, resources, uploads, poses, list, stats, .. } = self;
        feedback.fill(
            &mut Submitter { gl, resources, uploads, poses, list, skin_cache: None, stats },
            target,
            cache,
            watched,
        )
    }
}
