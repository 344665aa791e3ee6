//! What the stages of a frame share, and the order in which they run.
//!
//! | Stage | In | Out |
//! |---|---|---|
//! | Cull | The scene's spheres, a view | `visible` |
//! | Pose | The recipes of those that are not uploaded yet | Palettes, and `poses` |
//! | Upload | Those | `uploads` |
//! | List | `visible`, `uploads`, a pass | `list` |
//! | Submit | `list` | GL calls |
//!
//! Room in the ring is found before posing, so that palettes are written once, where the GPU reads them.

use super::catch_up::enqueuer::{Caching, Enqueuer};
use super::catch_up::queue::{GroupRun, TableKey, UploadQueue};
use super::config::Config;
use super::far::shortcuts::TableShortcuts;
use super::known_scenes::SceneRecords;
use super::list::draw_list::{DrawList, Drawn};
use super::list::lister::Lister;
use super::pass::Pass;
use super::pose::pose_stage::{PaletteTarget, PoseStage, RunPoser};
use super::pose::results::FramePoses;
use super::programs::variant::{Look, Output};
use super::resources::resources::Resources;
use super::skin_cache::feedback::WatchedFill;
use super::skin_cache::skin_cache::SkinCache;
use super::skin_cache::vertex::CacheView;
use super::stats::FrameStats;
use super::submit::submitter::Submitter;
use super::upload::layout::{Purpose, UploadKind, reduction_of};
use super::upload::records::{RecordWriter, TableRecordWriter};
use super::upload::uploads::{Chunk, Uploads};
use crate::error::Result;
use crate::gl::{Gl, StreamKind};
use crate::pose::JobPool;
use crate::scene::Scene;
use crate::visibility::{Culler, Lod, View, VisibleSet, WantedMaterials};
use std::ops::Range;
use web_time::Instant;

/// A renderer's parts, lent for the work on one scene.
pub(crate) struct Stages<'a> {
    pub gl: &'a Gl,
    pub config: &'a Config,
    pub pool: Option<&'a dyn JobPool>,
    pub resources: &'a mut Resources,
    pub records: &'a mut SceneRecords,
    pub visible: &'a mut VisibleSet,
    pub queue: &'a mut UploadQueue,
    pub poses: &'a mut FramePoses,
    pub uploads: &'a mut Uploads,
    pub list: &'a mut DrawList,
    pub skin_cache: &'a mut SkinCache,
    pub stats: &'a mut FrameStats,
}

/// What is known of the bound framebuffer. Transform feedback needs a complete one, although it draws nothing.
#[derive(Clone, Copy)]
enum HostFramebuffer {
    /// The host is drawing into it.
    Complete,
    Unknown,
}

impl Stages<'_> {
    /// Draws one pass. The CPU's time counts from `started`.
    pub fn draw(&mut self, scene: &mut Scene, view: &View, pass: &Pass, started: Instant) -> Result<()> {
        self.cull(scene, view, pass.materials());
        self.upload_visible(scene, view.lod.as_ref(), Caching::AsConfigured, HostFramebuffer::Complete)?;

        let lister = Lister { scene, uploads: self.uploads, poses: self.poses, view, pass };
        self.stats.visible += lister.list(self.visible, self.records, self.list);
        let mut look =
            Look::new(pass, self.config, &scene.lighting, self.resources.shadows.drawn().is_some());
        look.may_be_faint = scene.may_be_faint;
        self.list.make_calls(self.gl, &mut self.resources.geometry, self.uploads, &look, self.pool)?;
        self.list.write_addresses(self.gl, self.uploads, self.pool)?;

        let texel_limit = self.uploads.streams.get(StreamKind::TextureBuffer).limit;
        let cache = self.skin_cache.view(self.gl, self.config, texel_limit)?;
        if cache.is_some_and(|cache| cache.texture.is_some()) {
            self.list.use_cache_texture();
        }
        self.stats.cpu_time += started.elapsed();

        self.submitter(cache).submit(scene, view, pass)
    }

    /// The cull stage alone.
    pub fn cull(&mut self, scene: &mut Scene, view: &View, materials: WantedMaterials) {
        let mut shortcuts = TableShortcuts { tables: &mut self.resources.tables, config: self.config };
        Culler { view, materials, pool: self.pool }.cull(
            scene,
            &mut shortcuts,
            &mut self.records.levels,
            self.visible,
        );
    }

    /// Poses and uploads the instances at `slots`, seen or not.
    pub fn upload_slots(&mut self, scene: &mut Scene, slots: &[usize], caching: Caching) -> Result<()> {
        self.visible.select(slots);
        self.upload_visible(scene, None, caching, HostFramebuffer::Unknown)
    }

    /// Poses and uploads the visible instances that this frame has not uploaded as they are now.
    fn upload_visible(
        &mut self,
        scene: &mut Scene,
        lod: Option<&Lod>,
        caching: Caching,
        framebuffer: HostFramebuffer,
    ) -> Result<()> {
        if self.skin_cache.confirm_fills(self.gl) {
            self.records.forget_earlier_uploads(scene);
        }
        if scene.may_have_effects {
            update_effects(scene, self.visible);
        }
        let mut enqueuer = Enqueuer {
            gl: self.gl,
            config: self.config,
            lod,
            caching,
            scene,
            records: self.records,
            geometry: &mut self.resources.geometry,
            uploads: self.uploads,
            skin_cache: self.skin_cache,
            queue: self.queue,
            stats: self.stats,
        };
        let uploaded = enqueuer
            .enqueue_all(self.visible)
            .and_then(|()| self.pose_and_upload(scene))
            .and_then(|()| self.fill_skin_cache(scene.frame_count(), framebuffer));
        if uploaded.is_err() {
            self.records.forget_uploads(scene);
            self.records.carried.forget_needs();
            self.skin_cache.leases.invalidate();
        }
        uploaded
    }

    fn pose_and_upload(&mut self, scene: &Scene) -> Result<()> {
        self.queue.sort(scene, &mut self.records.kept);
        let first_chunk = self.uploads.chunks.len();
        for index in 0..self.queue.runs.len() {
            self.pose_run(scene, self.queue.runs[index].clone())?;
        }
        self.records.carried.resolve(scene);
        for (chunk, index) in (first_chunk..self.uploads.chunks.len()).zip(0..) {
            self.write_records(scene, chunk, self.queue.chunk_requests[index].clone())?;
        }
        self.write_table_records(scene)
    }

    /// Finds room for the requests of one group, and poses them into it.
    fn pose_run(&mut self, scene: &Scene, mut run: GroupRun) -> Result<()> {
        let group = &self.uploads.groups[run.group as usize];
        let layout = group.layout;
        let stage = PoseStage {
            scene,
            model: &group.model,
            reduction: reduction_of(&group.model, group.shortcut),
            frame_count: layout.frame_count,
        };
        let mut poser = RunPoser { stage, pool: self.pool, poses: self.poses, records: self.records };
        if group.purpose == Purpose::Carrying {
            poser.pose(&mut self.queue.requests[run.requests], PaletteTarget::Unwanted);
            return Ok(());
        }

        let stream = self.uploads.streams.get_mut(layout.stream);
        while !run.requests.is_empty() {
            let span = stream.reserve(self.gl, run.requests.len(), layout.stream_texels())?;
            let (records, palettes) = span.split_at(span.count * layout.record_texels());
            let chunk_requests = run.requests.start..run.requests.start + span.count;
            let requests = &mut self.queue.requests[chunk_requests.clone()];
            let first_results = poser.poses.next_offsets();

            let has_palettes = layout.palette > 0;
            if has_palettes && layout.has_uniform_palettes {
                poser.pose(requests, PaletteTarget::Uniform);
                if layout.has_stream_palettes {
                    let posed = poser
                        .poses
                        .uniform_palettes
                        .starting_at(first_results.uniform_palette)
                        .as_flattened();
                    stream.fill(self.gl, palettes, |texels| texels.copy_from_slice(posed))?;
                }
            } else if has_palettes {
                stream.fill(self.gl, palettes, |texels| {
                    poser.pose(requests, PaletteTarget::Stream(texels.as_chunks_mut().0));
                })?;
            } else {
                poser.pose(requests, PaletteTarget::Unwanted);
            }

            run.requests.start = chunk_requests.end;
            self.queue.chunk_requests.push(chunk_requests);
            self.uploads.chunks.push(Chunk {
                group: run.group,
                drawn_group: group.drawn_as.unwrap_or(run.group),
                layout,
                records,
                first_palette: palettes.start,
                first_results,
                shares_results: false,
            });
        }
        Ok(())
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

    pub fn submitter(&mut self, skin_cache: Option<CacheView>) -> Submitter<'_> {
        Submitter {
            gl: self.gl,
            resources: self.resources,
            uploads: self.uploads,
            poses: self.poses,
            list: self.list,
            skin_cache,
            stats: self.stats,
        }
    }
}

/// Brings the input of these instances' effects up to date, which may change what they upload.
fn update_effects(scene: &mut Scene, visible: &VisibleSet) {
    for slot in visible.parts().flatten().map(|visible| visible.slot as usize) {
        if scene.summaries[slot].has_effect {
            scene.lend(slot).update_effect();
        }
    }
    scene.refresh();
}
