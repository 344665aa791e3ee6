//! Writes the records of what has been posed, and fills the skin cache.

use super::layout::Purpose;
use super::records::RecordWriter;
use super::uploads::Uploads;
use crate::error::Result;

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
        stale.sort_unstable_by_key(|drawn| (drawn.upload.chunk, drawn.cache_or_shift));
        let output = Output::for_skinning(self.config, frame_count);
        self.list.list_captures(self.gl, &mut self.resources.geometry, self.uploads, output, stale)?;

        if let Output::Compute { .. } = output {
            return watched.run(self.gl, cache, stale[0].cache_or_shift as usize, || {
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
