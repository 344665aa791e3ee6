//! Poses the instances that survive the first cull, straight into this frame's streams.

use super::buckets::Buckets;
use super::layout::{Layout, Purpose};
use super::pass::PassKind;
use super::{Core, FrameStats, JobPool, Pass};
use crate::gl::{Gl, Ring, Span, Stream, StreamKind, Texel};
use crate::model::{Rows, rows};
use crate::scene::{Frustum, Mark, Sighting};
use crate::{Aabb, ClipId, Instance, Result, Scene, UploadMode, View};

/// Instances that one job poses at a time.
const JOB_SIZE: usize = 256;

pub(super) struct Streams([Stream; 3]);

impl Streams {
    pub fn new(gl: &Gl, mode: UploadMode) -> Self {
        Self(
            [StreamKind::TextureBuffer, StreamKind::Texture2d, StreamKind::Attribute]
                .map(|kind| Stream::new(gl, kind, mode)),
        )
    }

    pub fn get(&mut self, kind: StreamKind) -> &mut Stream {
        &mut self.0[kind as usize]
    }

    pub fn begin_frame(&mut self, ring: &Ring) {
        self.0.iter_mut().for_each(|stream| stream.begin_frame(ring));
    }

    pub fn bytes_written(&self) -> usize {
        self.0.iter().map(Stream::bytes_written).sum()
    }

    pub fn destroy(self, gl: &Gl) {
        self.0.into_iter().for_each(|stream| stream.destroy(gl));
    }
}

/// Where one instance's data went in this frame.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub page: u32,
    pub record: u32,
    pub palette: u32,
    /// Into [`Uploads::palettes`].
    pub cpu_palette: u32,
    /// The instance's first vertex in the skin cache, if it is drawn from there.
    pub cached: Option<u32>,
    /// The posed box, in model space.
    pub bounds: Aabb,
    /// Whether any draw has shown it.
    pub shown: bool,
}

/// Instances with equal keys are written together.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct UploadKey {
    model: usize,
    /// The clip, for instances that are posed in bulk.
    bulk: Option<ClipId>,
    has_effect: bool,
    purpose: Purpose,
}

#[derive(Clone, Copy)]
struct Pending {
    place: u32,
    /// In this frame and the one before.
    times: [f32; 2],
    cached: Option<u32>,
}

#[derive(Default)]
pub(super) struct Uploads {
    /// The instances that the current draw may show.
    pub sightings: Vec<Sighting>,
    pub placements: Vec<Placement>,
    /// The palettes of the uniform path.
    pub palettes: Vec<Texel>,
    /// Those of one draw call.
    pub staging: Vec<Texel>,
    pending: Buckets<UploadKey, Pending>,
    times: Vec<f32>,
    pub pool: Option<Box<dyn JobPool>>,
}

impl Uploads {
    pub fn begin_frame(&mut self) {
        self.placements.clear();
        self.palettes.clear();
    }
}

impl Core {
    /// Culls, and leaves in `uploads.sightings` the survivors, each with a placement.
    pub(super) fn upload_visible(
        &mut self,
        gl: &Gl,
        scene: &mut Scene,
        (view, frustum): (&View, &Frustum),
        pass: &Pass,
    ) -> Result<()> {
        scene.scan(frustum, &mut self.uploads.sightings);
        self.uploads.pending.clear();
        self.skinning.stale.clear();
        let mut kept = 0;
        for index in 0..self.uploads.sightings.len() {
            let sighting = self.uploads.sightings[index];
            let Some(instance) = scene.confirm(sighting, view, frustum) else { continue };
            let model = &instance.model.0;
            if if pass.kind == PassKind::Blended { model.has_blended } else { model.has_opaque } {
                self.uploads.sightings[kept] = sighting;
                kept += 1;
                self.enqueue(gl, instance, sighting.place, false).inspect_err(|_| self.cache.invalidate())?;
            }
        }
        self.uploads.sightings.truncate(kept);
        self.write_pending(gl, scene)
    }

    /// Uploads the instances at `places`, seen or not; through the skin cache if `cached`.
    pub(super) fn upload_these(
        &mut self,
        gl: &Gl,
        scene: &mut Scene,
        places: &[usize],
        cached: bool,
    ) -> Result<()> {
        self.uploads.pending.clear();
        self.skinning.stale.clear();
        for &place in places {
            self.enqueue(gl, &mut scene.instances[place], place as u32, cached)
                .inspect_err(|_| self.cache.invalidate())?;
        }
        self.write_pending(gl, scene)
    }

    #[inline]
    fn enqueue(&mut self, gl: &Gl, instance: &mut Instance, place: u32, must_cache: bool) -> Result<()> {
        let needs_pose = instance.current_pose().is_none();
        instance.update_effect();
        let placement = || &self.uploads.placements[instance.mark.placement as usize];
        if instance.mark.frame == self.frame && (!must_cache || placement().cached.is_some()) {
            return Ok(());
        }
        self.stats.posed += usize::from(needs_pose);
        let lease = self.lease(gl, instance, must_cache)?;
        let purpose =
            lease.map_or(
                Purpose::Direct,
                |lease| if lease.is_stale { Purpose::Skinning } else { Purpose::Cached },
            );
        self.skinning.stale.extend((purpose == Purpose::Skinning).then_some(place));
        let (bulk, times) = instance.bulk_pose().unzip();
        let key = UploadKey {
            model: instance.model.address(),
            bulk,
            has_effect: instance.effect().is_some(),
            purpose,
        };
        let cached = lease.map(|lease| lease.first_vertex);
        self.uploads.pending.push(key, Pending { place, times: times.unwrap_or_default(), cached });
        Ok(())
    }

    fn write_pending(&mut self, gl: &Gl, scene: &mut Scene) -> Result<()> {
        let pending = std::mem::take(&mut self.uploads.pending);
        let written = pending.iter().try_for_each(|(key, mut rest)| {
            let layout = self.layout(
                gl,
                (&scene.instances[rest[0].place as usize].model, key.has_effect),
                key.purpose,
                scene.ages(),
            )?;
            let stream = self.streams.get(layout.stream);
            while !rest.is_empty() {
                let span = stream.reserve(gl, rest.len(), layout.stream_texels())?;
                let chunk =
                    Chunk { layout, span, bulk: key.bulk, pending: &rest[..span.count], frame: self.frame };
                stream.fill(gl, span, |texels| {
                    chunk.write(scene, &mut self.uploads, &mut self.stats, texels)
                })?;
                rest = &rest[span.count..];
            }
            Ok(())
        });
        self.uploads.pending = pending;
        written.and_then(|()| self.skin_stale(gl, scene)).inspect_err(|_| self.cache.invalidate())
    }
}

/// Instances that share one span of a stream: all their records, then all their palettes.
struct Chunk<'a> {
    layout: Layout,
    span: Span,
    bulk: Option<ClipId>,
    pending: &'a [Pending],
    frame: u64,
}

impl Chunk<'_> {
    fn write(&self, scene: &mut Scene, uploads: &mut Uploads, stats: &mut FrameStats, texels: &mut [Texel]) {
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

        for (index, pending) in self.pending.iter().enumerate() {
            let instance = &mut scene.instances[pending.place as usize];
            for age in 0..layout.ages {
                let slot = index * layout.ages + age;
                let record = &mut records[slot * layout.record..][..layout.record];
                layout.write_header(instance, age, record);
                if self.bulk.is_none() {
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
        if let Some(clip) = self.bulk {
            uploads.times.clear();
            uploads.times.extend(self.pending.iter().flat_map(|pending| &pending.times[..layout.ages]));
            let (model, ages) = (&scene.instances[self.pending[0].place as usize].model, layout.ages);
            let palettes = palettes
                .chunks_mut((JOB_SIZE * ages * bones).max(1))
                .chain(std::iter::repeat_with(Default::default));
            let placements = uploads.placements[first_placement..].chunks_mut(JOB_SIZE);
            let jobs =
                std::sync::Mutex::new(uploads.times.chunks(JOB_SIZE * ages).zip(placements).zip(palettes));
            let work = || {
                while let Some(((times, placements), palettes)) =
                    jobs.lock().ok().and_then(|mut jobs| jobs.next())
                {
                    let mut index = 0;
                    model.pose_many(clip, times, &mut |palette, bounds| {
                        palettes[index * bones..][..bones].copy_from_slice(&palette[..bones]);
                        // With two ages, every other pose is the previous frame's.
                        if ages == 1 || index % 2 == 0 {
                            placements[index >> (ages - 1)].bounds = bounds;
                        }
                        index += 1;
                    });
                }
            };
            uploads.pool.as_ref().filter(|_| span.count > JOB_SIZE).inspect(|pool| pool.run(&work));
            // Takes whatever a pool has left undone.
            work();
        }
        if layout.palette_on_cpu && layout.palette_in_stream {
            in_stream.copy_from_slice(&uploads.palettes[first_on_cpu..]);
        }
        stats.uploaded += span.count;
        stats.texture_fallbacks += if layout.is_fallback { span.count } else { 0 };
    }
}
