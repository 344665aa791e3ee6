//! The skin cache as a host reads it.

use super::vertex::{CachedVertex, VERTEX_BYTES};
use crate::error::{Error, ErrorKind, Result};
use crate::render::frame::Frame;
use crate::render::stages::Caching;
use crate::scene::{Change, InstanceId, Scene};
use smallvec::SmallVec;
use std::mem::offset_of;

/// An instance's deformed vertices in a GL buffer: model-space floats, interleaved, with the model's
/// [batches](crate::Model::batches) one after another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CachedVertices {
    /// The buffer's GL name. WebGL has none: call `Frame::skin_cache_buffer` there.
    pub buffer: u32,
    /// The first vertex's byte offset.
    pub offset: usize,
    /// How many vertices there are.
    pub count: usize,
    /// Bytes from one vertex to the next.
    pub stride: usize,
    /// The byte offset of the position (3 floats) in a vertex.
    pub position: usize,
    /// The byte offset of the normal (3 floats), which means nothing where the batch has none.
    pub normal: usize,
    /// The byte offset of the tangent (4 floats).
    pub tangent: usize,
}

impl Frame<'_> {
    /// Brings instances' cached vertices up to date, seen or not, and with the barriers for any later use.
    pub fn skin(&mut self, scene: &mut Scene, ids: &[InstanceId]) -> Result<()> {
        self.renderer.begun.clone()?;
        let mut slots = ids.iter().map(|&id| scene.slot(id)).collect::<Result<SmallVec<[usize; 16]>>>()?;
        slots.sort_unstable();
        slots.dedup();

        scene.note_frame(self.renderer.frame);
        let mut stages = self.renderer.stages(scene);
        let guard = stages.gl.guard(stages.config.restore_state);
        stages.upload_slots(scene, &slots, Caching::Forced)?;
        drop(guard);

        let is_missing = |&slot: &usize| {
            let instance = &scene.instances[slot];
            instance.model.vertex_count() > 0 && self.cached_vertices(scene, instance.id).is_none()
        };
        if slots.iter().any(is_missing) {
            return Err(Error::new(
                ErrorKind::Limit,
                "the skin cache is full: see `Config::skin_cache_bytes`",
            ));
        }
        Ok(())
    }

    /// Where an instance's vertices are, if this frame has skinned it or drawn it from the cache. The
    /// answer holds until the renderer next draws or skins.
    pub fn cached_vertices(&self, scene: &Scene, id: InstanceId) -> Option<CachedVertices> {
        let renderer = &*self.renderer;
        let slot = scene.slot(id).ok()?;
        let instance = &scene.instances[slot];
        if instance.change == Change::Upload || instance.id != id {
            return None;
        }
        let upload = renderer.scenes.get(scene, renderer.frame)?.current_upload(scene, slot)?;
        let first_vertex = upload.first_cached_vertex?;
        Some(CachedVertices {
            buffer: renderer.skin_cache.leases.buffer()?.number(),
            offset: first_vertex as usize * VERTEX_BYTES,
            count: instance.model.vertex_count(),
            stride: VERTEX_BYTES,
            position: offset_of!(CachedVertex, position),
            normal: offset_of!(CachedVertex, normal),
            tangent: offset_of!(CachedVertex, tangent),
        })
    }
}
