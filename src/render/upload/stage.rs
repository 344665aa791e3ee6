//! Decides which instances a draw must upload, and finds room for them in this frame's streams.

use super::chunk::{Chunk, Pending};
use super::layout::Purpose;
use crate::bounds::Aabb;
use crate::error::Result;
use crate::gl::{Gl, Ring, Stream, StreamKind, Texel, UploadMode};
use crate::handle::ClipId;
use crate::pose::{JobPool, pose_each};
use crate::render::buckets::Buckets;
use crate::render::pass::Pass;
use crate::render::renderer::Core;
use crate::scene::{Instance, Scene};
use crate::visibility::{Frustum, Sighting, View};

pub(crate) struct Streams([Stream; 3]);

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
pub(crate) struct Placement {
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

#[derive(Default)]
pub(crate) struct Uploads {
    /// The instances that the current draw may show.
    pub sightings: Vec<Sighting>,
    pub placements: Vec<Placement>,
    /// The palettes of the uniform path.
    pub palettes: Vec<Texel>,
    /// Those of one draw call.
    pub staging: Vec<Texel>,
    /// Those that need a pose of their own.
    unposed: Vec<Sighting>,
    pending: Buckets<UploadKey, Pending>,
    /// Those of one chunk that is posed in bulk.
    pub times: Vec<f32>,
    pub pool: Option<Box<dyn JobPool>>,
}

impl Uploads {
    pub fn begin_frame(&mut self) {
        self.placements.clear();
        self.palettes.clear();
    }
}

impl Core {
    /// Culls, and leaves in `uploads.sightings` the candidates. Those that survive get a placement.
    pub(crate) fn upload_visible(
        &mut self,
        gl: &Gl,
        scene: &mut Scene,
        (view, frustum): (&View, &Frustum),
        pass: &Pass,
    ) -> Result<()> {
        scene.scan(frustum, &mut self.uploads.sightings);
        self.uploads.pending.clear();
        self.skinning.stale.clear();
        self.uploads.unposed.clear();
        let mut kept = 0;
        for index in 0..self.uploads.sightings.len() {
            let sighting = self.uploads.sightings[index];
            let Some(instance) = scene.confirm(sighting, view, frustum) else { continue };
            if !pass.draws_any(&instance.model) {
                continue;
            }
            self.uploads.sightings[kept] = sighting;
            kept += 1;
            let bulk = instance.bulk_pose();
            if bulk.is_some() || instance.mark.frame == self.frame {
                self.enqueue(gl, instance, (sighting.place, bulk), false)?;
            } else {
                self.stats.posed += usize::from(instance.current_pose().is_none());
                self.uploads.unposed.push(sighting);
            }
        }
        self.uploads.sightings.truncate(kept);
        pose_each(self.uploads.pool.as_deref(), &mut scene.instances, &self.uploads.unposed);
        for index in 0..self.uploads.unposed.len() {
            let Sighting { place, inside } = self.uploads.unposed[index];
            let instance = &mut scene.instances[place as usize];
            if inside || instance.is_seen(frustum) {
                self.enqueue(gl, instance, (place, None), false)?;
            }
        }
        self.write_pending(gl, scene)
    }

    /// Uploads the instances at `places`, seen or not; through the skin cache if `cached`.
    pub(crate) fn upload_these(
        &mut self,
        gl: &Gl,
        scene: &mut Scene,
        places: &[usize],
        cached: bool,
    ) -> Result<()> {
        self.uploads.pending.clear();
        self.skinning.stale.clear();
        for &place in places {
            let bulk = scene.instances[place].bulk_pose();
            self.enqueue(gl, &mut scene.instances[place], (place as u32, bulk), cached)?;
        }
        self.write_pending(gl, scene)
    }

    #[inline]
    fn enqueue(
        &mut self,
        gl: &Gl,
        instance: &mut Instance,
        (place, bulk): (u32, Option<(ClipId, [f32; 2])>),
        must_cache: bool,
    ) -> Result<()> {
        let needs_pose = instance.current_pose().is_none();
        instance.update_effect();
        let placement = || &self.uploads.placements[instance.mark.placement as usize];
        if instance.mark.frame == self.frame && (!must_cache || placement().cached.is_some()) {
            return Ok(());
        }
        self.stats.posed += usize::from(needs_pose);
        let lease = self.lease(gl, instance, must_cache).inspect_err(|_| self.cache.invalidate())?;
        let purpose =
            lease.map_or(
                Purpose::Direct,
                |lease| if lease.is_stale { Purpose::Skinning } else { Purpose::Cached },
            );
        self.skinning.stale.extend((purpose == Purpose::Skinning).then_some(place));
        // An effect or the software deformer may have posed it meanwhile.
        let (bulk, times) = bulk.filter(|_| instance.current_pose().is_none()).unzip();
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
