//! Writes records and palettes, posing one-clip instances on the way.

use super::layout::Layout;
use super::stage::{Placement, Uploads};
use crate::bounds::{Aabb, Rows, rows};
use crate::gl::{Span, Texel};
use crate::handle::ClipId;
use crate::pose::share;
use crate::render::frame::FrameStats;
use crate::scene::{Mark, Scene};

/// Instances that one job poses in bulk.
const JOB_SIZE: usize = 256;

/// An instance that waits to be written.
#[derive(Clone, Copy)]
pub(crate) struct Pending {
    pub place: u32,
    /// For posing in bulk: in this frame and the one before.
    pub times: [f32; 2],
    pub cached: Option<u32>,
}

/// Instances that share one span of a stream: all their records, then all their palettes.
pub(crate) struct Chunk<'a> {
    pub layout: Layout,
    pub span: Span,
    pub bulk: Option<ClipId>,
    pub pending: &'a [Pending],
    pub frame: u64,
}

impl Chunk<'_> {
    pub fn write(
        &self,
        scene: &mut Scene,
        uploads: &mut Uploads,
        stats: &mut FrameStats,
        texels: &mut [Texel],
    ) {
        let Self { layout, span, .. } = self;
        let (record_size, palette_size, bones) =
            (layout.ages * layout.record, layout.ages * layout.palette, layout.palette / 3);
        let (records, in_stream) = texels.split_at_mut(span.count * record_size);
        let (first_placement, first_on_cpu) = (uploads.placements.len(), uploads.palettes.len());
        if layout.palette_on_cpu {
            uploads.palettes.resize(first_on_cpu + span.count * palette_size, Texel::default());
        }
        let palettes =
            if layout.palette_on_cpu { &mut uploads.palettes[first_on_cpu..] } else { &mut *in_stream };
        let palettes: &mut [Rows] = bytemuck::cast_slice_mut(palettes);

        let model = scene.instances[self.pending[0].place as usize].model.clone();
        let plan = self.bulk.and_then(|clip| model.plan(clip));
        for (index, pending) in self.pending.iter().enumerate() {
            let instance = &mut scene.instances[pending.place as usize];
            for age in 0..layout.ages {
                let slot = index * layout.ages + age;
                let record = &mut records[slot * layout.record..][..layout.record];
                layout.write_header(instance, age, record);
                if let Some(plan) = plan {
                    layout.write_weights(&plan.morph_weights, record);
                } else {
                    let posed = instance.pose_at(age);
                    layout.write_weights(&posed.locals.morph_weights, record);
                    palettes[slot * bones..][..bones]
                        .iter_mut()
                        .zip(&posed.palette)
                        .for_each(|(out, bone)| *out = rows(bone));
                }
            }
            let bounds = instance.current_pose().map_or(Aabb::EMPTY, |posed| posed.bounds);
            instance.mark = Mark {
                frame: self.frame,
                placement: uploads.placements.len() as u32,
                version: instance.version,
            };
            uploads.placements.push(Placement {
                page: span.page as u32,
                record: (span.start + index * record_size) as u32,
                palette: (span.start + span.count * record_size + index * palette_size) as u32,
                cpu_palette: (first_on_cpu + index * palette_size) as u32,
                cached: pending.cached,
                bounds,
                shown: false,
            });
        }
        if let Some(plan) = plan {
            let ages = layout.ages;
            uploads.times.clear();
            uploads.times.extend(self.pending.iter().flat_map(|pending| &pending.times[..ages]));
            let mut palettes = palettes.chunks_mut((JOB_SIZE * ages * bones).max(1));
            let jobs = uploads
                .times
                .chunks(JOB_SIZE * ages)
                .zip(uploads.placements[first_placement..].chunks_mut(JOB_SIZE));
            let jobs = jobs.map(|job| (job, palettes.next().unwrap_or_default()));
            share(uploads.pool.as_deref(), jobs, |((times, placements), palettes)| {
                // With two ages, every other pose is the previous frame's.
                let mut placements = placements
                    .iter_mut()
                    .flat_map(|placement| [Some(placement), None].into_iter().take(ages));
                plan.pose(times, palettes, |bounds| {
                    placements.next().flatten().into_iter().for_each(|placement| placement.bounds = bounds);
                });
            });
        }
        if layout.palette_on_cpu && layout.palette_in_stream {
            in_stream.copy_from_slice(&uploads.palettes[first_on_cpu..]);
        }
        stats.uploaded += span.count;
        stats.texture_fallbacks += if layout.is_fallback { span.count } else { 0 };
    }
}
