//! Fills the skin cache: by transform feedback, by compute, or from the software deformer.

use super::cache::{CachedVertex, Lease, VERTEX_BYTES};
use crate::deform::Deformed;
use crate::error::{Error, ErrorKind, Result};
use crate::gl::Gl;
use crate::render::config::{BoneStorage, SkinMethod};
use crate::render::draw::calls::Call;
use crate::render::draw::list::Group;
use crate::render::draw::submit::Sweep;
use crate::render::frame::Frame;
use crate::render::programs::variant::Output;
use crate::render::renderer::Core;
use crate::render::upload::layout::Purpose;
use crate::scene::{Instance, InstanceId, Scene};
use glam::{Vec3, Vec4};
use std::mem::offset_of;

/// An instance's deformed vertices in a GL buffer: model-space floats, interleaved, with the model's
/// [batches](crate::Model::batches) one after another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CachedVertices {
    /// The buffer's GL name.
    pub buffer: u32,
    /// The first vertex's byte offset.
    pub offset: usize,
    /// How many vertices there are.
    pub count: usize,
    /// Bytes from one vertex to the next.
    pub stride: usize,
    /// The byte offset of the position (3 floats) in a vertex.
    pub position: usize,
    /// The same for the normal (3 floats), which means nothing where the batch has none.
    pub normal: usize,
    /// The same for the tangent (4 floats).
    pub tangent: usize,
}

#[derive(Default)]
pub(crate) struct Skinning {
    /// The places of instances whose palettes are uploaded, and whose cached vertices are still stale.
    pub stale: Vec<u32>,
    staging: Vec<CachedVertex>,
    earlier: Vec<Deformed>,
}

impl Frame<'_> {
    /// Brings instances' cached vertices up to date, seen or not, and with the barriers for any later use.
    pub fn skin(&mut self, scene: &mut Scene, ids: &[InstanceId]) -> Result<()> {
        self.core.begun.clone()?;
        let places = ids.iter().map(|&id| scene.wake(id));
        let mut places = places.collect::<Result<smallvec::SmallVec<[usize; 16]>>>()?;
        places.sort_unstable();
        places.dedup();
        scene.refresh();
        scene.note_frame(self.core.id, self.core.frame);
        let _guard = self.gl.guard(self.core.config.restore_state);
        self.core.upload_these(self.gl, scene, &places, true)?;
        let cause = "the skin cache is full: see `Config::skin_cache_bytes`";
        let is_missing = |&id: &InstanceId| {
            self.cached_vertices(scene, id).is_none()
                && scene.instance(id).is_ok_and(|i| i.model.vertex_count() > 0)
        };
        if ids.iter().any(is_missing) { Err(Error::new(ErrorKind::Limit, cause)) } else { Ok(()) }
    }

    /// Where an instance's vertices are, if this frame has skinned it or drawn it from the cache. The
    /// answer holds until the renderer next draws or skins.
    pub fn cached_vertices(&self, scene: &Scene, id: InstanceId) -> Option<CachedVertices> {
        let instance = scene.instance(id).ok().filter(|instance| instance.mark.frame == self.core.frame)?;
        Some(CachedVertices {
            buffer: self.core.cache.buffer()?.name(),
            offset: self.core.uploads.placements[instance.mark.placement as usize].cached? as usize
                * VERTEX_BYTES,
            count: instance.model.vertex_count(),
            stride: VERTEX_BYTES,
            position: offset_of!(CachedVertex, position),
            normal: offset_of!(CachedVertex, normal),
            tangent: offset_of!(CachedVertex, tangent),
        })
    }
}

impl Core {
    /// Decides whether an instance goes through the cache. A lease that is still stale is for the GPU to
    /// fill.
    #[inline]
    pub(crate) fn lease(&mut self, gl: &Gl, instance: &mut Instance, forced: bool) -> Result<Option<Lease>> {
        let effect = instance.effect().map(|applied| &applied.effect);
        if self.config.bones == BoneStorage::Cpu || effect.is_some_and(|effect| effect.glsl.is_none()) {
            return self.deform_on_cpu(gl, instance);
        }
        if !(forced || self.config.skin_once || instance.skins_once()) {
            return Ok(None);
        }
        let deforms = effect.is_some()
            || !instance.model.asset().bones.is_empty()
            || !instance.model.morphs().is_empty();
        let mut budget = self.config.skin_cache_bytes;
        if self.config.skin_method == Some(SkinMethod::Compute) {
            let pooled = (forced || deforms) && self.pool.admit(gl, &instance.model, self.config.normals)?;
            budget = if pooled { budget.min(gl.capabilities.storage_block_bytes) } else { return Ok(None) };
        }
        if forced || deforms { self.cache.lease(gl, instance, budget) } else { Ok(None) }
    }

    fn deform_on_cpu(&mut self, gl: &Gl, instance: &mut Instance) -> Result<Option<Lease>> {
        let normals = self.config.normals;
        instance.deformed_with(normals)?;
        let lease = self.cache.lease(gl, instance, usize::MAX)?;
        if lease.is_none() && instance.model.vertex_count() > 0 {
            return Err(Error::new(
                ErrorKind::Limit,
                "the vertices deformed on the CPU exceed one GL buffer of 2 GiB",
            ));
        }
        if let Some((lease, buffer)) = lease.filter(|lease| lease.is_stale).zip(self.cache.buffer()) {
            let Skinning { staging, earlier, .. } = &mut self.skinning;
            staging.clear();
            staging.extend(instance.deformed_with(normals)?.iter().flat_map(interleave));
            if instance.previous().is_some() {
                instance.deform_into(1, normals, earlier)?;
                staging
                    .iter_mut()
                    .zip(earlier.iter().flat_map(|batch| &batch.positions))
                    .for_each(|(vertex, &was)| vertex.previous = was);
            }
            gl.write_buffer(
                buffer,
                lease.first_vertex as usize * VERTEX_BYTES,
                bytemuck::cast_slice(staging),
            );
            self.stats.skinned += 1;
        }
        Ok(lease.map(|lease| Lease { is_stale: false, ..lease }))
    }

    pub(crate) fn skin_stale(&mut self, gl: &Gl, scene: &Scene) -> Result<()> {
        let Some(cache) = self.cache.buffer().filter(|_| !self.skinning.stale.is_empty()) else {
            return Ok(());
        };
        self.stats.skinned += self.skinning.stale.len();
        self.list.clear();
        for index in 0..self.skinning.stale.len() {
            let place = self.skinning.stale[index] as usize;
            let placement = scene.instances[place].mark.placement;
            let group = Group {
                purpose: Purpose::Skinning,
                ..Group::whole(&scene.instances[place], &self.uploads.placements[placement as usize])
            };
            let instances = self.list.add([placement]);
            self.add_calls(gl, scene, Output::Capture(scene.ages()), (group, place), instances)?;
        }
        if self.config.skin_method == Some(SkinMethod::Compute) {
            return self.dispatch(gl, scene, cache);
        }
        self.write_addresses(gl)?;
        for index in 0..self.list.calls.len() {
            let call = self.list.calls[index].clone();
            let vertices = (cache, self.cached_range(scene, &call));
            self.capture(gl, scene, &call, vertices, Sweep::Vertices)?;
        }
        Ok(())
    }

    /// Where the batch of a call's one instance is in the cache.
    pub(crate) fn cached_range(&self, scene: &Scene, call: &Call) -> std::ops::Range<usize> {
        let instance = &scene.instances[call.place];
        let (first, batches) = (
            self.uploads.placements[instance.mark.placement as usize].cached,
            &instance.model.0.first_vertices,
        );
        let first = first.unwrap_or(0) as usize;
        first + batches[call.batch]..first + batches[call.batch + 1]
    }
}

fn interleave(batch: &Deformed) -> impl Iterator<Item = CachedVertex> {
    batch.positions.iter().enumerate().map(|(vertex, &position)| CachedVertex {
        position,
        normal: batch.normals.get(vertex).copied().unwrap_or(Vec3::Z),
        tangent: batch.tangents.get(vertex).copied().unwrap_or(Vec4::W + Vec4::X).into(),
        previous: position,
    })
}
