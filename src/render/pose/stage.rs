//! Poses what is queued. Room in the ring is found first, so that palettes are written once, where the GPU reads them.

use super::poser::{PoseRequest, Poser};
use super::results::FramePoses;
use super::results::PoseOutput;
use crate::error::Result;
use crate::pose::JobPool;
use crate::pose::Rows;
use crate::render::catch_up::queue::GroupRun;
use crate::render::known_scenes::SceneRecords;
use crate::render::stages::Stages;
use crate::render::upload::layout::Purpose;
use crate::render::upload::uploads::Chunk;
use crate::scene::Scene;

impl Stages<'_> {
    pub fn pose(&mut self, scene: &Scene) -> Result<()> {
        self.queue.sort(scene, &mut self.records.kept);
        for index in 0..self.queue.runs.len() {
            self.pose_run(scene, self.queue.runs[index].clone())?;
        }
        self.records.carried.resolve(scene);
        Ok(())
    }

    /// Finds room for the requests of one group, and poses them into it.
    fn pose_run(&mut self, scene: &Scene, mut run: GroupRun) -> Result<()> {
        let group = &self.uploads.groups[run.group as usize];
        let layout = group.layout;
        let poser = Poser {
            scene,
            model: &group.model,
            outfit: group.outfit.as_deref(),
            frame_count: layout.frame_count,
        };
        let mut poser = RunPoser { poser, pool: self.pool, poses: self.poses, records: self.records };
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
            });
        }
        Ok(())
    }
}

/// Where palettes go.
enum PaletteTarget<'a> {
    Unwanted,
    Stream(&'a mut [Rows]),
    /// The frame's uniform palettes.
    Uniform,
}

/// Poses the requests of one group, and puts each result where its reader looks for it.
struct RunPoser<'a> {
    poser: Poser<'a>,
    pool: Option<&'a dyn JobPool>,
    poses: &'a mut FramePoses,
    records: &'a mut SceneRecords,
}

impl RunPoser<'_> {
    fn pose(&mut self, requests: &mut [PoseRequest], target: PaletteTarget) {
        let size = self.poser.output_size(requests);
        let poses = &mut *self.poses;
        let palettes = match target {
            PaletteTarget::Unwanted => &mut [],
            PaletteTarget::Stream(palettes) => palettes,
            PaletteTarget::Uniform => poses.uniform_palettes.append(size.bones),
        };
        poses.mounts.clear();
        let output = PoseOutput {
            palettes,
            outlines: poses.outlines.append(size.instances),
            channels: poses.channels.append(size.channels),
            sections: poses.sections.append(size.sections),
            mounts: poses.mounts.append(size.mounts),
        };
        self.poser.run(self.pool, requests, output);

        let carried_nodes =
            requests.iter().flat_map(|request| self.poser.scene.tree.carried_by(request.node));
        for (&node, &mount) in carried_nodes.zip(poses.mounts.starting_at(0)) {
            self.records.carried.set_mount(node, mount);
        }
        for request in requests {
            if let Some(kept) = request.kept.take() {
                self.records.kept.put_back(request.slot as usize, kept);
            }
        }
    }
}
